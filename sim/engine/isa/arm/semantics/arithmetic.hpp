// The meanings of the shifter, the ALU and the tests of conditional branches.
#pragma once

#include "isa/arm/instruction.hpp"

namespace pkbench::arm {

template <class Core>
using WordOf = decltype(std::declval<Core>().r(0));

template <class W>
struct Shifted {
    W value;
    W carry;
};

// The shifts take any amount from 1 to 255.
template <class W>
Shifted<W> lsl(W x, std::type_identity_t<W> amount) {
    const auto wide = as<u64>(x) << at_most(amount, 33);
    return {as<u32>(wide), as<u32>(wide >> 32) & 1};
}
template <class W>
Shifted<W> lsr(W x, std::type_identity_t<W> amount) {
    const W by = at_most(amount, 33);
    return {as<u32>(as<u64>(x) >> by), as<u32>((as<u64>(x) << 1) >> by) & 1};
}
template <class W>
Shifted<W> asr(W x, std::type_identity_t<W> amount) {
    const W by = at_most(amount, 32);
    return {as<u32>(as<i64>(as<i32>(x)) >> by), as<u32>((as<u64>(x) << 1) >> by) & 1};
}
template <class W>
Shifted<W> ror(W x, std::type_identity_t<W> amount) {
    const W value = rotate_right(x, amount);
    return {value, value >> 31};
}

template <class C, class W = WordOf<C>>
Shifted<W> shifter_operand(const C& core, const Operands& op, Operand form) {
    const W rm = core.r(op.rm);
    const auto by_register = [&](auto shift) -> Shifted<W> {
        const W by = core.r(op.rs) & 0xff;
        const Shifted<W> shifted = shift(rm, by);
        return {pick(by == 0, rm, shifted.value),
                pick(by == 0, core.flags().carry(), shifted.carry)};
    };
    if (form >= Operand::Lsl && form <= Operand::Ror && op.immediate > 32) {
        __builtin_unreachable();
    }
    switch (form) {
    case Operand::Immediate: return {op.immediate, core.flags().carry()};
    case Operand::RotatedImmediate: return {op.immediate, op.immediate >> 31};
    case Operand::Register: return {rm, core.flags().carry()};
    case Operand::Lsl: return lsl(rm, op.immediate);
    case Operand::Lsr: return lsr(rm, op.immediate);
    case Operand::Asr: return asr(rm, op.immediate);
    case Operand::Ror: return ror(rm, op.immediate);
    case Operand::Rrx: return {core.flags().carry() << 31 | rm >> 1, rm & 1};
    case Operand::LslRegister: return by_register([](W x, W by) { return lsl(x, by); });
    case Operand::LsrRegister: return by_register([](W x, W by) { return lsr(x, by); });
    case Operand::AsrRegister: return by_register([](W x, W by) { return asr(x, by); });
    case Operand::RorRegister: return by_register([](W x, W by) { return ror(x, by); });
    }
    __builtin_unreachable();
}

struct DataProcessing {
    Opcode opcode;
    Operand form;
    bool set_flags = is_comparison(opcode);

    template <class C, class W = WordOf<C>>
    [[nodiscard]] W result(const C& core, const Operands& op) const {
        const W rn = core.r(op.rn);
        const Shifted<W> operand = shifter_operand(core, op, form);
        const W x = operand.value;
        auto&& flags = core.flags();
        const auto logical = [&](W value) {
            if (set_flags) {
                flags.set_nzc(value, operand.carry);
            }
            return value;
        };
        const auto with_carry = [&](W a, W b) {
            return set_flags ? flags.add_with_carry(a, b) : sum_with_carry(a, b, flags.carry());
        };
        switch (opcode) {
        case Opcode::And:
        case Opcode::Tst: return logical(rn & x);
        case Opcode::Eor:
        case Opcode::Teq: return logical(rn ^ x);
        case Opcode::Orr: return logical(rn | x);
        case Opcode::Orn: return logical(rn | ~x);
        case Opcode::Bic: return logical(rn & ~x);
        case Opcode::Mov: return logical(x);
        case Opcode::Mvn: return logical(~x);
        case Opcode::Add:
        case Opcode::Cmn: return set_flags ? flags.add(rn, x) : rn + x;
        case Opcode::Sub:
        case Opcode::Cmp: return set_flags ? flags.subtract(rn, x) : rn - x;
        case Opcode::Rsb: return set_flags ? flags.subtract(x, rn) : x - rn;
        case Opcode::Adc: return with_carry(rn, x);
        case Opcode::Sbc: return with_carry(rn, ~x);
        case Opcode::Rsc: return with_carry(x, ~rn);
        }
        __builtin_unreachable();
    }

    void operator()(const auto& core, const Operands& op) const {
        const auto value = result(core, op);
        if (!is_comparison(opcode)) {
            core.set(op.rd, value);
        }
    }
};

struct FlagsPass {
    u32 condition;
    auto operator()(const auto& core, const Operands& /*op*/) const {
        return core.flags().pass(condition);
    }
};

// CBZ and CBNZ.
struct IsZero {
    bool wanted;
    auto operator()(const auto& core, const Operands& op) const {
        return (core.r(op.rn) == 0) != !wanted;
    }
};

// This gives a truth, where the operator on two of bool would give an int.
template <class T>
T either_of(T a, T b) {
    return a | b;
}

auto as_signed(auto word) { return as<i64>(as<i32>(word)); }
auto half_of(auto word, bool top) { return as<i64>(as<i16>(top ? word >> 16 : word)); }

// The Q flag stays set until a write to the status register clears it.
template <class C, class W = WordOf<C>>
void note_saturation(const C& core, auto saturated) {
    core.set(kQ, core.r(kQ) | pick(saturated, W(kQBit), W(0)));
}

template <class T>
T clamped(T value, i64 low, i64 high) {
    return pick(value < low, T(low), pick(value > high, T(high), value));
}

// QADD, QSUB, QDADD and QDSUB.
template <bool subtracts, bool doubles>
constexpr auto saturating = [](const auto& core, const Operands& op) {
    const auto to_word = [](auto value) { return clamped(value, INT32_MIN, INT32_MAX); };
    const auto rm = as_signed(core.r(op.rm));
    const auto rn = as_signed(core.r(op.rn)) << (doubles ? 1 : 0);
    const auto exact = subtracts ? rm - to_word(rn) : rm + to_word(rn);
    core.set(op.rd, as<u32>(to_word(exact)));
    note_saturation(core, either_of(overflows_word(rn), overflows_word(exact)));
};

constexpr auto count_leading_zeros = [](const auto& core, const Operands& op) {
    core.set(op.rd, leading_zeros(core.r(op.rm)));
};

constexpr auto no_operation = [](const auto& /*core*/, const Operands& /*op*/) {};

} // namespace pkbench::arm
