// What the instructions that stay in registers do. Nothing here knows of caches or cycles.
#pragma once

#include <algorithm>
#include <limits>

#include "arm/op.hpp"

namespace pkbench::arm {

struct Result {
    u32 value;
    u32 carry;
    u32 overflow = 0;
};

constexpr u32 nz_of(u32 value) { return (value >> 31) * kN + (value == 0 ? kZ : 0); }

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
Result shifter_operand(const Core& core, const Op& op) {
    const u32 rm = core.r(op.rm);
    const u32 by = core.r(op.rs) & 0xff;
    const Result unshifted{rm, core.carry()};
    if (op.shift > 32) {
        __builtin_unreachable();
    }
    switch (form) {
    case Operand::Immediate: return {op.immediate, core.carry()};
    case Operand::RotatedImmediate: return {op.immediate, op.immediate >> 31};
    case Operand::Register: return unshifted;
    case Operand::Lsl: return lsl(rm, op.shift);
    case Operand::Lsr: return lsr(rm, op.shift);
    case Operand::Asr: return asr(rm, op.shift);
    case Operand::Ror: return ror(rm, op.shift);
    case Operand::Rrx: return {core.carry() << 31 | rm >> 1, rm & 1};
    case Operand::LslRegister: return by == 0 ? unshifted : lsl(rm, by);
    case Operand::LsrRegister: return by == 0 ? unshifted : lsr(rm, by);
    case Operand::AsrRegister: return by == 0 ? unshifted : asr(rm, by);
    case Operand::RorRegister: return by == 0 ? unshifted : ror(rm, by);
    }
}

constexpr Result add_with_carry(u32 x, u32 y, u32 carry) {
    const u64 sum = u64{x} + y + carry;
    const auto value = static_cast<u32>(sum);
    return {value, static_cast<u32>(sum >> 32), ((x ^ value) & (y ^ value)) >> 31};
}

template <Opcode opcode>
Result alu(const Core& core, u32 rn, Result operand) {
    const auto logical = [&](u32 value) { return Result{value, operand.carry, core.nzcv & kV}; };
    const u32 x = operand.value;
    switch (opcode) {
    case Opcode::And:
    case Opcode::Tst: return logical(rn & x);
    case Opcode::Eor:
    case Opcode::Teq: return logical(rn ^ x);
    case Opcode::Orr: return logical(rn | x);
    case Opcode::Bic: return logical(rn & ~x);
    case Opcode::Mov: return logical(x);
    case Opcode::Mvn: return logical(~x);
    case Opcode::Add:
    case Opcode::Cmn: return add_with_carry(rn, x, 0);
    case Opcode::Adc: return add_with_carry(rn, x, core.carry());
    case Opcode::Sub:
    case Opcode::Cmp: return add_with_carry(rn, ~x, 1);
    case Opcode::Sbc: return add_with_carry(rn, ~x, core.carry());
    case Opcode::Rsb: return add_with_carry(x, ~rn, 1);
    case Opcode::Rsc: return add_with_carry(x, ~rn, core.carry());
    }
}

template <Opcode opcode, Operand form, bool set_flags>
void data_processing(Core& core, const Op& op) {
    const Result result = alu<opcode>(core, core.r(op.rn), shifter_operand<form>(core, op));
    if (!is_comparison(opcode)) {
        core.r(op.rd) = result.value;
    }
    if (set_flags) {
        core.nzcv = nz_of(result.value) + (result.carry * kC) + (result.overflow * kV);
    }
}

template <bool set_flags>
void multiply(Core& core, const Op& op) {
    const u32 result = (core.r(op.rm) * core.r(op.rs)) + core.r(op.rn);
    core.r(op.rd) = result;
    if (set_flags) {
        core.nzcv = nz_of(result) | (core.nzcv & (kC | kV));
    }
}

inline i64 as_signed(u32 value) { return static_cast<i32>(value); }
inline u64 read_pair(const Core& core, const Op& op) {
    return u64{core.r(op.rd)} << 32 | core.r(op.rn);
}
inline void write_pair(const Core& core, const Op& op, u64 value) {
    core.r(op.rn) = static_cast<u32>(value);
    core.r(op.rd) = static_cast<u32>(value >> 32);
}

template <bool is_signed, bool accumulate, bool set_flags>
void multiply_long(Core& core, const Op& op) {
    const u32 rm = core.r(op.rm);
    const u32 rs = core.r(op.rs);
    const u64 product = is_signed ? static_cast<u64>(as_signed(rm) * as_signed(rs)) : u64{rm} * rs;
    const u64 result = product + (accumulate ? read_pair(core, op) : 0);
    write_pair(core, op, result);
    if (set_flags) {
        core.nzcv = (result >> 63 != 0 ? kN : 0) | (result == 0 ? kZ : 0) | (core.nzcv & (kC | kV));
    }
}

template <bool top>
i64 half_of(u32 value) {
    return static_cast<i16>(top ? value >> 16 : value);
}

inline void accumulate_noting_overflow(Core& core, const Op& op, i64 product) {
    const i64 sum = product + as_signed(core.r(op.rn));
    core.r(op.rd) = static_cast<u32>(sum);
    core.cpu.q |= sum != static_cast<i32>(sum);
}

template <bool x, bool y>
void multiply_halves(Core& core, const Op& op) {
    accumulate_noting_overflow(core, op, half_of<x>(core.r(op.rm)) * half_of<y>(core.r(op.rs)));
}

template <bool y>
void multiply_word_half(Core& core, const Op& op) {
    accumulate_noting_overflow(core, op,
                               (as_signed(core.r(op.rm)) * half_of<y>(core.r(op.rs))) >> 16);
}

template <bool x, bool y>
void multiply_halves_long(Core& core, const Op& op) {
    const i64 product = half_of<x>(core.r(op.rm)) * half_of<y>(core.r(op.rs));
    write_pair(core, op, read_pair(core, op) + static_cast<u64>(product));
}

inline i64 saturate(Core& core, i64 value) {
    using Limits = std::numeric_limits<i32>;
    const i64 result = std::clamp<i64>(value, Limits::min(), Limits::max());
    core.cpu.q |= result != value;
    return result;
}

template <bool subtract, bool doubles>
void saturating(Core& core, const Op& op) {
    const i64 rm = as_signed(core.r(op.rm));
    const i64 rn = saturate(core, as_signed(core.r(op.rn)) * (doubles ? 2 : 1));
    core.r(op.rd) = static_cast<u32>(saturate(core, subtract ? rm - rn : rm + rn));
}

inline void count_leading_zeros(Core& core, const Op& op) {
    core.r(op.rd) = static_cast<u32>(std::countl_zero(core.r(op.rm)));
}

inline void read_status(Core& core, const Op& op) {
    constexpr u32 kUserMode = 0x10;
    core.r(op.rd) = core.nzcv << 28 | (core.cpu.q ? 1U << 27 : 0) | kUserMode;
}

inline void write_flags(Core& core, const Op& op) {
    const u32 value = core.r(op.rm) | op.immediate; // the absent one is 0
    core.nzcv = value >> 28;
    core.cpu.q = bit(value, 27);
}

inline void no_operation(Core& /*core*/, const Op& /*op*/) {}

} // namespace pkbench::arm
