// What the instructions that stay in registers do. Nothing here knows of caches or cycles.
#pragma once

#include <algorithm>
#include <limits>

#include "isa/arm/core.hpp"
#include "isa/arm/instruction.hpp"

namespace pkbench::arm {

struct Result {
    u32 value;
    u32 carry;
};

// The shifts take any amount from 1 to 255.
constexpr Result lsl(u32 x, u32 amount) {
    const u64 wide = u64{x} << std::min(amount, 33U);
    return {static_cast<u32>(wide), static_cast<u32>(wide >> 32) & 1};
}
constexpr Result lsr(u32 x, u32 amount) {
    const u64 wide = (u64{x} << 1) >> std::min(amount, 33U);
    return {static_cast<u32>(wide >> 1), static_cast<u32>(wide) & 1};
}
constexpr Result asr(u32 x, u32 amount) {
    const i64 wide = (i64{static_cast<i32>(x)} * 2) >> std::min(amount, 32U);
    return {static_cast<u32>(wide >> 1), static_cast<u32>(wide) & 1};
}
constexpr Result ror(u32 x, u32 amount) {
    const u32 value = std::rotr(x, static_cast<int>(amount));
    return {value, value >> 31};
}

template <Operand form>
Result shifter_operand(const Core& core, const Operands& op) {
    const u32 rm = core.r(op.rm);
    const u32 by = core.r(op.rs) & 0xff;
    const Result unshifted{rm, core.carry()};
    if (form >= Operand::Lsl && form <= Operand::Ror && op.immediate > 32) {
        __builtin_unreachable();
    }
    switch (form) {
    case Operand::Immediate: return {op.immediate, core.carry()};
    case Operand::RotatedImmediate: return {op.immediate, op.immediate >> 31};
    case Operand::Register: return unshifted;
    case Operand::Lsl: return lsl(rm, op.immediate);
    case Operand::Lsr: return lsr(rm, op.immediate);
    case Operand::Asr: return asr(rm, op.immediate);
    case Operand::Ror: return ror(rm, op.immediate);
    case Operand::Rrx: return {core.carry() << 31 | rm >> 1, rm & 1};
    case Operand::LslRegister: return by == 0 ? unshifted : lsl(rm, by);
    case Operand::LsrRegister: return by == 0 ? unshifted : lsr(rm, by);
    case Operand::AsrRegister: return by == 0 ? unshifted : asr(rm, by);
    case Operand::RorRegister: return by == 0 ? unshifted : ror(rm, by);
    }
}

template <bool set_flags>
u32 add(Flags& flags, u32 x, u32 y) {
    i32 ignored = 0;
    if (set_flags) {
        flags.c = x + y < x;
        flags.v = __builtin_add_overflow(static_cast<i32>(x), static_cast<i32>(y), &ignored);
    }
    return x + y;
}

template <bool set_flags>
u32 subtract(Flags& flags, u32 x, u32 y) {
    i32 ignored = 0;
    if (set_flags) {
        flags.c = x >= y;
        flags.v = __builtin_sub_overflow(static_cast<i32>(x), static_cast<i32>(y), &ignored);
    }
    return x - y;
}

template <bool set_flags>
u32 add_with_carry(Flags& flags, u32 x, u32 y) {
    const u64 sum = u64{x} + y + (flags.c ? 1 : 0);
    const auto value = static_cast<u32>(sum);
    if (set_flags) {
        flags.c = (sum >> 32) != 0;
        flags.v = bit((x ^ value) & (y ^ value), 31);
    }
    return value;
}

// Sets C and V, if asked to set flags.
template <Opcode opcode, bool s>
u32 alu(Flags& flags, u32 rn, Result operand) {
    const auto logical = [&](u32 value) {
        flags.c = s ? operand.carry != 0 : flags.c;
        return value;
    };
    const u32 x = operand.value;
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
    case Opcode::Cmn: return add<s>(flags, rn, x);
    case Opcode::Sub:
    case Opcode::Cmp: return subtract<s>(flags, rn, x);
    case Opcode::Rsb: return subtract<s>(flags, x, rn);
    case Opcode::Adc: return add_with_carry<s>(flags, rn, x);
    case Opcode::Sbc: return add_with_carry<s>(flags, rn, ~x);
    case Opcode::Rsc: return add_with_carry<s>(flags, x, ~rn);
    }
}

template <Opcode opcode, Operand form, bool set_flags>
void data_processing(Core& core, const Operands& op) {
    Flags& flags = core.cpu.flags;
    const u32 result =
        alu<opcode, set_flags>(flags, core.r(op.rn), shifter_operand<form>(core, op));
    if (!is_comparison(opcode)) {
        core.r(op.rd) = result;
    }
    if (set_flags) {
        flags.set_nz(result);
    }
}

template <bool set_flags>
void multiply(Core& core, const Operands& op) {
    const u32 result = (core.r(op.rm) * core.r(op.rs)) + core.r(op.rn);
    core.r(op.rd) = result;
    if (set_flags) {
        core.cpu.flags.set_nz(result);
    }
}

inline i64 as_signed(u32 value) { return static_cast<i32>(value); }
inline u64 read_pair(const Core& core, const Operands& op) {
    return u64{core.r(op.rd)} << 32 | core.r(op.rn);
}
inline void write_pair(const Core& core, const Operands& op, u64 value) {
    core.r(op.rn) = static_cast<u32>(value);
    core.r(op.rd) = static_cast<u32>(value >> 32);
}

template <bool is_signed, bool accumulate, bool set_flags>
void multiply_long(Core& core, const Operands& op) {
    const u32 rm = core.r(op.rm);
    const u32 rs = core.r(op.rs);
    const u64 product = is_signed ? static_cast<u64>(as_signed(rm) * as_signed(rs)) : u64{rm} * rs;
    const u64 result = product + (accumulate ? read_pair(core, op) : 0);
    write_pair(core, op, result);
    if (set_flags) {
        core.cpu.flags.set_nz(static_cast<i64>(result) < 0, result == 0);
    }
}

template <bool top>
i64 half_of(u32 value) {
    return static_cast<i16>(top ? value >> 16 : value);
}

inline void accumulate_noting_overflow(Core& core, const Operands& op, i64 product) {
    const i64 sum = product + as_signed(core.r(op.rn));
    core.r(op.rd) = static_cast<u32>(sum);
    core.cpu.flags.q |= sum != static_cast<i32>(sum);
}

template <bool x, bool y>
void multiply_halves(Core& core, const Operands& op) {
    accumulate_noting_overflow(core, op, half_of<x>(core.r(op.rm)) * half_of<y>(core.r(op.rs)));
}

template <bool y>
void multiply_word_half(Core& core, const Operands& op) {
    accumulate_noting_overflow(core, op,
                               (as_signed(core.r(op.rm)) * half_of<y>(core.r(op.rs))) >> 16);
}

template <bool x, bool y>
void multiply_halves_long(Core& core, const Operands& op) {
    const i64 product = half_of<x>(core.r(op.rm)) * half_of<y>(core.r(op.rs));
    write_pair(core, op, read_pair(core, op) + static_cast<u64>(product));
}

inline i64 saturate(Core& core, i64 value) {
    using Limits = std::numeric_limits<i32>;
    const i64 result = std::clamp<i64>(value, Limits::min(), Limits::max());
    core.cpu.flags.q |= result != value;
    return result;
}

template <bool subtracts, bool doubles>
void saturating(Core& core, const Operands& op) {
    const i64 rm = as_signed(core.r(op.rm));
    const i64 rn = saturate(core, as_signed(core.r(op.rn)) * (doubles ? 2 : 1));
    core.r(op.rd) = static_cast<u32>(saturate(core, subtracts ? rm - rn : rm + rn));
}

inline void count_leading_zeros(Core& core, const Operands& op) {
    core.r(op.rd) = static_cast<u32>(std::countl_zero(core.r(op.rm)));
}

inline void read_status(Core& core, const Operands& op) {
    constexpr u32 kUserMode = 0x10;
    core.r(op.rd) = core.cpu.flags.nzcvq() | kUserMode;
}

inline void write_flags(Core& core, const Operands& op) {
    core.cpu.flags.set_nzcvq(core.r(op.rm) | op.immediate); // the absent one is 0
}

inline void no_operation(Core& /*core*/, const Operands& /*op*/) {}

} // namespace pkbench::arm
