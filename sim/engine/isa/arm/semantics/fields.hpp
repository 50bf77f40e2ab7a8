// The meanings of ARMv7-M's instructions on bit fields and bytes.
#pragma once

#include "isa/arm/semantics/arithmetic.hpp"

namespace pkbench::arm {

constexpr auto move_top = [](const auto& core, const Operands& op) {
    core.set(op.rd, (core.r(op.rn) & 0xffff) | op.immediate);
};

// `immediate` holds a shift to the left in its low byte, and then one to the right.
template <class T>
constexpr auto extract_field = [](const auto& core, const Operands& op) {
    const auto raised = core.r(op.rn) << bits(op.immediate, 4, 0);
    core.set(op.rd, as<u32>(as<T>(raised) >> (op.immediate >> 8)));
};

// `immediate` is the field's mask.
constexpr auto insert_field = [](const auto& core, const Operands& op) {
    const auto field = (core.r(op.rm) << as<u32>(std::countr_zero(op.immediate))) & op.immediate;
    core.set(op.rd, (core.r(op.rn) & ~op.immediate) | field);
};

template <class Narrow>
auto extended(auto word) {
    return as<u32>(as<Narrow>(word));
}

template <class Narrow>
constexpr auto extend = [](const auto& core, const Operands& op) {
    core.set(op.rd, core.r(op.rn) + extended<Narrow>(rotate_right(core.r(op.rm), op.immediate)));
};

// `immediate` counts through REV, REV16, RBIT and REVSH.
constexpr auto reverse = [](const auto& core, const Operands& op) {
    const auto swap = [](auto x, u32 mask, u32 by) {
        return (x & mask) << by | ((x >> by) & mask);
    };
    const auto bytes = swap_bytes(core.r(op.rm));
    switch (op.immediate) {
    case 0: return core.set(op.rd, bytes);
    case 1: return core.set(op.rd, rotate_right(bytes, 16));
    case 2:
        return core.set(op.rd,
                        swap(swap(swap(bytes, 0x0f0f0f0f, 4), 0x33333333, 2), 0x55555555, 1));
    default: return core.set(op.rd, extended<i16>(bytes >> 16));
    }
};

// To a sign bit, if it has one, and `width` more bits. Also gives whether that changed the value.
template <bool is_signed>
auto saturate_to(auto value, u32 width) {
    const i64 high = (i64{1} << width) - 1;
    const i64 low = is_signed ? ~high : 0;
    // The mask changes no value, but shows the leak check that the top bits are 0.
    return std::pair(as<u32>(clamped(value, low, high) & (is_signed ? -1 : high)),
                     either_of(value<low, value> high));
}

// From the low byte up, `immediate` holds the width, a shift, and whether that is to the right.
template <bool is_signed>
constexpr auto saturate_word = [](const auto& core, const Operands& op) {
    const auto rn = core.r(op.rn);
    const u32 by = bits(op.immediate, 12, 8);
    const auto value = bit(op.immediate, 16) ? as_signed(rn) >> by : as_signed(rn << by);
    const auto [result, saturated] = saturate_to<is_signed>(value, bits(op.immediate, 4, 0));
    core.set(op.rd, result);
    note_saturation(core, saturated);
};

} // namespace pkbench::arm
