// What ARMv7E-M's instructions on packed halfwords and bytes do.
#pragma once

#include "isa/arm/fields.hpp"

namespace pkbench::arm {

constexpr u32 halves(u32 top, u32 bottom) { return top << 16 | (bottom & 0xffff); }

template <bool is_signed>
void saturate_halves(Core& core, const Operands& op) {
    const u32 rn = core.r(op.rn);
    core.r(op.rd) = halves(saturate_to<is_signed>(core, half_of<true>(rn), op.immediate),
                           saturate_to<is_signed>(core, half_of<false>(rn), op.immediate));
}

template <class Byte>
void extend_pairs(Core& core, const Operands& op) {
    const u32 rn = core.r(op.rn);
    const u32 rotated = ror(core.r(op.rm), op.immediate).value;
    core.r(op.rd) =
        halves((rn >> 16) + extended<Byte>(rotated >> 16), rn + extended<Byte>(rotated));
}

// PKHBT takes the top half from rm, and PKHTB the bottom half.
template <bool top_of_rm>
void pack(Core& core, const Operands& op) {
    const u32 rn = core.r(op.rn);
    const u32 rm = core.r(op.rm);
    core.r(op.rd) = top_of_rm ? halves((rm << op.immediate) >> 16, rn)
                              : halves(rn >> 16, asr(rm, op.immediate).value);
}

// The second digit of `immediate`, in hexadecimal, is the operation: the manual's op1.
enum class Lanes : u8 { Add8, Add16, AddSubtract, Subtract8 = 4, Subtract16, SubtractAdd };
// The first is its prefix: one of these, plus 4 if the lanes are unsigned.
enum class Overflow : u8 { Wrap, Saturate, Halve };

template <u32 width>
void parallel(Core& core, const Operands& op) {
    constexpr u32 kMask = (1U << width) - 1;
    const auto lanes = static_cast<Lanes>(op.immediate >> 4);
    const auto overflow = static_cast<Overflow>(bits(op.immediate, 1, 0));
    const bool is_signed = !bit(op.immediate, 2);
    const bool exchanges = lanes == Lanes::AddSubtract || lanes == Lanes::SubtractAdd;
    const u32 rn = core.r(op.rn);
    const u32 rm = std::rotr(core.r(op.rm), exchanges ? 16 : 0);
    const i32 lowest = is_signed ? -(1 << (width - 1)) : 0;

    u32 result = 0;
    u32 ge = 0;
    for (u32 at = 0; at < 32; at += width) {
        const auto lane = [&](u32 x) {
            return static_cast<i32>(is_signed ? sign_extend(x >> at, width) : (x >> at) & kMask);
        };
        const bool subtracts = (lanes >= Lanes::Subtract8) != (exchanges && at == 0);
        i32 value = subtracts ? lane(rn) - lane(rm) : lane(rn) + lane(rm);
        const bool reaches = is_signed || subtracts ? value >= 0 : value > i32{kMask};
        ge |= reaches ? kMask << at : 0;
        if (overflow == Overflow::Saturate) {
            value = std::clamp(value, lowest, lowest + i32{kMask});
        } else if (overflow == Overflow::Halve) {
            value >>= 1;
        }
        result |= (static_cast<u32>(value) & kMask) << at;
    }
    core.r(op.rd) = result;
    if (overflow == Overflow::Wrap) {
        core.cpu.flags.ge = ge;
    }
}

inline void select_bytes(Core& core, const Operands& op) {
    const u32 ge = core.cpu.flags.ge;
    core.r(op.rd) = (core.r(op.rn) & ge) | (core.r(op.rm) & ~ge);
}

inline void sum_of_differences(Core& core, const Operands& op) {
    u32 sum = core.r(op.rn);
    for (u32 at = 0; at < 32; at += 8) {
        const u32 x = bits(core.r(op.rm), at + 7, at);
        const u32 y = bits(core.r(op.rs), at + 7, at);
        sum += std::max(x, y) - std::min(x, y);
    }
    core.r(op.rd) = sum;
}

} // namespace pkbench::arm
