// What ARMv7-M's instructions on bit fields and bytes do.
#pragma once

#include "isa/arm/arithmetic.hpp"

namespace pkbench::arm {

inline void move_top(Core& core, const Operands& op) {
    core.r(op.rd) = (core.r(op.rn) & 0xffff) | op.immediate;
}

// `immediate` holds a shift to the left in its low byte, and then one to the right.
template <bool is_signed>
void extract_field(Core& core, const Operands& op) {
    const u32 raised = core.r(op.rn) << bits(op.immediate, 4, 0);
    const u32 down = op.immediate >> 8;
    core.r(op.rd) = is_signed ? static_cast<u32>(static_cast<i32>(raised) >> down) : raised >> down;
}

// `immediate` is the field's mask.
inline void insert_field(Core& core, const Operands& op) {
    const u32 field = (core.r(op.rm) << std::countr_zero(op.immediate)) & op.immediate;
    core.r(op.rd) = (core.r(op.rn) & ~op.immediate) | field;
}

template <class Narrow>
u32 extended(u32 value) {
    return static_cast<u32>(static_cast<i32>(static_cast<Narrow>(value)));
}

template <class Narrow>
void extend(Core& core, const Operands& op) {
    core.r(op.rd) = core.r(op.rn) + extended<Narrow>(ror(core.r(op.rm), op.immediate).value);
}

// `immediate` counts through REV, REV16, RBIT and REVSH.
inline void reverse(Core& core, const Operands& op) {
    const auto swap = [](u32 x, u32 mask, u32 by) { return (x & mask) << by | ((x >> by) & mask); };
    const u32 bytes = __builtin_bswap32(core.r(op.rm));
    u32& rd = core.r(op.rd);
    switch (op.immediate) {
    case 0: rd = bytes; break;
    case 1: rd = std::rotr(bytes, 16); break;
    case 2: rd = swap(swap(swap(bytes, 0x0f0f0f0f, 4), 0x33333333, 2), 0x55555555, 1); break;
    default: rd = sign_extend(bytes >> 16, 16); break;
    }
}

// To a sign bit, if it has one, and `width` more bits.
template <bool is_signed>
u32 saturate_to(Core& core, i64 value, u32 width) {
    const i64 limit = i64{1} << width;
    const i64 result = std::clamp(value, is_signed ? -limit : 0, limit - 1);
    core.cpu.flags.q |= result != value;
    return static_cast<u32>(result);
}

// From the low byte up, `immediate` holds the width, a shift, and whether that is to the right.
template <bool is_signed>
void saturate_word(Core& core, const Operands& op) {
    const u32 rn = core.r(op.rn);
    const u32 by = bits(op.immediate, 12, 8);
    const i64 value = bit(op.immediate, 16) ? as_signed(rn) >> by : as_signed(rn << by);
    core.r(op.rd) = saturate_to<is_signed>(core, value, bits(op.immediate, 4, 0));
}

} // namespace pkbench::arm
