// The meanings of ARMv7E-M's instructions on packed halfwords and bytes.
#pragma once

#include <limits>

#include "isa/arm/semantics/fields.hpp"

namespace pkbench::arm {

auto halves(auto top, auto bottom) { return top << 16 | (bottom & 0xffff); }

template <bool is_signed>
constexpr auto saturate_halves = [](const auto& core, const Operands& op) {
    const auto top = saturate_to<is_signed>(half_of(core.r(op.rn), true), op.immediate);
    const auto bottom = saturate_to<is_signed>(half_of(core.r(op.rn), false), op.immediate);
    core.set(op.rd, halves(top.first, bottom.first));
    note_saturation(core, either_of(top.second, bottom.second));
};

template <class Byte>
constexpr auto extend_pairs = [](const auto& core, const Operands& op) {
    const auto rn = core.r(op.rn);
    const auto rotated = rotate_right(core.r(op.rm), op.immediate);
    core.set(op.rd,
             halves((rn >> 16) + extended<Byte>(rotated >> 16), rn + extended<Byte>(rotated)));
};

// PKHBT takes the top half from rm, and PKHTB the bottom half.
template <bool top_of_rm>
constexpr auto pack = [](const auto& core, const Operands& op) {
    const auto rn = core.r(op.rn);
    const auto rm = core.r(op.rm);
    core.set(op.rd, top_of_rm ? halves((rm << op.immediate) >> 16, rn)
                              : halves(rn >> 16, asr(rm, op.immediate).value));
};

// The second digit of `immediate`, in hexadecimal, is the operation: the manual's op1.
enum class Lanes : u8 { Add8, Add16, AddSubtract, Subtract8 = 4, Subtract16, SubtractAdd };
// The first is its prefix: one of these, plus 4 if the lanes are unsigned.
enum class Overflow : u8 { Wrap, Saturate, Halve };

template <class Lane>
constexpr auto parallel = []<class C>(const C& core, const Operands& op) {
    using W = WordOf<C>;
    constexpr u32 kWidth = 8 * sizeof(Lane);
    constexpr u32 kMask = (1U << kWidth) - 1;
    const auto lanes = static_cast<Lanes>(op.immediate >> 4);
    const auto overflow = static_cast<Overflow>(bits(op.immediate, 1, 0));
    const bool exchanges = lanes == Lanes::AddSubtract || lanes == Lanes::SubtractAdd;
    const W rn = core.r(op.rn);
    const W rm = rotate_right(core.r(op.rm), exchanges ? 16 : 0);

    W result = 0;
    W ge = 0;
    for (u32 at = 0; at < 32; at += kWidth) {
        const auto x = as<i64>(as<Lane>(rn >> at));
        const auto y = as<i64>(as<Lane>(rm >> at));
        const bool subtracts = (lanes >= Lanes::Subtract8) != (exchanges && at == 0);
        auto value = subtracts ? x - y : x + y;
        const i64 least_for_ge = std::is_signed_v<Lane> || subtracts ? 0 : kMask + 1;
        ge = ge | pick(value >= least_for_ge, W(kMask << at), W(0));
        if (overflow == Overflow::Saturate) {
            value =
                clamped(value, std::numeric_limits<Lane>::min(), std::numeric_limits<Lane>::max());
        } else if (overflow == Overflow::Halve) {
            value = value >> 1;
        }
        result = result | (as<u32>(value) & kMask) << at;
    }
    core.set(op.rd, result);
    if (overflow == Overflow::Wrap) {
        core.set(kGe, ge);
    }
};

// The last term changes no value, but shows the leak check that equal bits reveal no choice.
constexpr auto select_bytes = [](const auto& core, const Operands& op) {
    const auto rn = core.r(op.rn);
    const auto rm = core.r(op.rm);
    core.set(op.rd, (rn & core.r(kGe)) | (rm & ~core.r(kGe)) | (rn & rm));
};

constexpr auto sum_of_differences = [](const auto& core, const Operands& op) {
    auto sum = core.r(op.rn);
    for (u32 at = 0; at < 32; at += 8) {
        const auto x = (core.r(op.rm) >> at) & 0xff;
        const auto y = (core.r(op.rs) >> at) & 0xff;
        sum = sum + (pick(x > y, x - y, y - x) & 0xff);
    }
    core.set(op.rd, sum);
};

} // namespace pkbench::arm
