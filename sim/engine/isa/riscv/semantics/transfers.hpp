// Loads, stores and the A extension. isa/semantics.hpp explains the members.
#pragma once

#include <type_traits>

#include "isa/riscv/registers.hpp"

namespace pkbench::riscv {

template <class T, bool is_store, bool is_atomic = false>
struct Transfer {
    static auto address(auto&& core, const Operands& op) { return core.r(op.rn) + op.immediate; }
    static constexpr u32 bytes(const Operands& /*op*/) { return sizeof(T); }
    static constexpr bool stores() { return is_store; }
    static constexpr bool aligned() { return is_atomic; }
};

template <class T>
struct Loading : Transfer<T, false> {
    static void execute(auto&& core, const Operands& op, auto address) {
        const auto value = core.template load<std::make_unsigned_t<T>>(address);
        if constexpr (std::is_signed_v<T>) {
            core.set(op.rd, as<u32>(as<T>(value)));
        } else {
            core.set(op.rd, value);
        }
    }
};

template <class T>
struct Storing : Transfer<T, true> {
    static void execute(auto&& core, const Operands& op, auto address) {
        core.template store<T>(address, core.r(op.rm));
    }
};

struct LoadReserved : Transfer<u32, false, true> {
    static void execute(auto&& core, const Operands& op, auto address) {
        core.set(op.rd, core.template load<u32>(address));
        core.set(kReservation, address + 1);
    }
};

// One that fails writes back the word that was there.
struct StoreConditional : Transfer<u32, true, true> {
    static void execute(auto&& core, const Operands& op, auto address) {
        const auto fails = core.r(kReservation) != address + 1;
        const auto old = core.template load<u32>(address);
        core.template store<u32>(address, pick(fails, old, core.r(op.rm)));
        core.set(op.rd, as<u32>(fails));
        core.set(kReservation, core.r(kZero));
    }
};

template <auto function>
struct Amo : Transfer<u32, true, true> {
    static void execute(auto&& core, const Operands& op, auto address) {
        const auto old = core.template load<u32>(address);
        core.template store<u32>(address, function(old, core.r(op.rm)));
        core.set(op.rd, old);
    }
};

} // namespace pkbench::riscv
