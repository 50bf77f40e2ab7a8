// The meanings of the multiplies and divisions. The factors are rm and rs, and the addend is rn. A
// doubleword has its high word in rd, and its low word in rn.
#pragma once

#include "isa/arm/semantics/arithmetic.hpp"

namespace pkbench::arm {

auto read_pair(const auto& core, const Operands& op) {
    return as<u64>(core.r(op.rd)) << 32 | as<u64>(core.r(op.rn));
}
void write_pair(const auto& core, const Operands& op, auto value) {
    core.set(op.rn, as<u32>(value));
    core.set(op.rd, as<u32>(value >> 32));
}

template <bool set_flags>
constexpr auto multiply = [](const auto& core, const Operands& op) {
    const auto result = (core.r(op.rm) * core.r(op.rs)) + core.r(op.rn);
    core.set(op.rd, result);
    if (set_flags) {
        core.flags().set_nz(result);
    }
};

constexpr auto multiply_subtract = [](const auto& core, const Operands& op) {
    core.set(op.rd, core.r(op.rn) - (core.r(op.rm) * core.r(op.rs)));
};

struct MultiplyLong {
    bool is_signed;
    bool accumulate;
    bool set_flags;

    void operator()(const auto& core, const Operands& op) const {
        const auto rm = core.r(op.rm);
        const auto rs = core.r(op.rs);
        const auto product =
            is_signed ? as<u64>(as_signed(rm) * as_signed(rs)) : as<u64>(rm) * as<u64>(rs);
        const auto result = accumulate ? product + read_pair(core, op) : product;
        write_pair(core, op, result);
        if (set_flags) {
            core.flags().set_nz(as<i64>(result) < 0, result == 0);
        }
    }
};

constexpr auto multiply_add_add = [](const auto& core, const Operands& op) {
    const auto product = as<u64>(core.r(op.rm)) * as<u64>(core.r(op.rs));
    write_pair(core, op, product + as<u64>(core.r(op.rn)) + as<u64>(core.r(op.rd)));
};

// The DSP multiplies, each of which adds one of these terms to a word or to a doubleword.
struct SignedProduct {
    enum class Term : u8 { Halves, WordByHalf, DualSum, DualDifference };
    Term term;
    bool is_long;
    bool top_of_rm;
    bool top_of_rs; // for a dual one, the halves of rs are exchanged

    [[nodiscard]] auto product(auto rm, auto rs) const {
        if (term == Term::WordByHalf) {
            return (as_signed(rm) * half_of(rs, top_of_rs)) >> 16;
        }
        const auto first = half_of(rm, top_of_rm) * half_of(rs, top_of_rs);
        if (term == Term::Halves) {
            return first;
        }
        const auto second = half_of(rm, true) * half_of(rs, !top_of_rs);
        return term == Term::DualSum ? first + second : first - second;
    }

    void operator()(const auto& core, const Operands& op) const {
        const auto value = product(core.r(op.rm), core.r(op.rs));
        if (is_long) {
            write_pair(core, op, read_pair(core, op) + as<u64>(value));
            return;
        }
        const auto sum = value + as_signed(core.r(op.rn));
        core.set(op.rd, as<u32>(sum));
        if (op.rn != kZero || term == Term::DualSum) { // nothing else can overflow
            note_saturation(core, overflows_word(sum));
        }
    }
};

// `immediate` is 1 if the result is rounded.
template <bool subtracts>
constexpr auto multiply_high = [](const auto& core, const Operands& op) {
    const auto product = as<u64>(as_signed(core.r(op.rm)) * as_signed(core.r(op.rs)));
    const auto addend = as<u64>(core.r(op.rn)) << 32 | u64{op.immediate} << 31;
    core.set(op.rd, as<u32>((subtracts ? addend - product : addend + product) >> 32));
};

// Division by zero gives 0, as it does unless a program turns the trap on.
template <class T>
constexpr auto divide = [](const auto& core, const Operands& op) {
    core.set(op.rd, as<u32>(quotient(as<T>(core.r(op.rm)), as<T>(core.r(op.rs)))));
};

} // namespace pkbench::arm
