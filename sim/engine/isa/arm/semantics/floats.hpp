// The meanings of the FPU's own instructions. Its moves, loads and stores are the core's.
#pragma once

#include "isa/arm/registers.hpp"
#include "isa/arm/semantics/ieee754.hpp"

namespace pkbench::arm {

// In pairs, as the encodings have them. From MultiplyAdd on, rs is the addend.
enum class FloatOperation : u8 {
    Add,
    Subtract,
    Multiply,
    NegatedMultiply,
    Divide,
    SquareRoot,
    MultiplyAdd,
    MultiplySubtract,
    MultiplyAddToNegated,
    MultiplySubtractFromNegated,
    FusedAdd,
    FusedSubtract,
    FusedAddToNegated,
    FusedSubtractFromNegated,
};

inline u32 float_result(Ieee754 fpu, FloatOperation operation, u32 n, u32 m, u32 addend) {
    using enum FloatOperation;
    const auto minus = [](u32 x) { return x ^ 0x80000000; };
    switch (operation) {
    case Add: return fpu.add(n, m);
    case Subtract: return fpu.subtract(n, m);
    case Multiply: return fpu.multiply(n, m);
    case NegatedMultiply: return minus(fpu.multiply(n, m));
    case Divide: return fpu.divide(n, m);
    case SquareRoot: return fpu.square_root(m);
    case MultiplyAdd: return fpu.add(addend, fpu.multiply(n, m));
    case MultiplySubtract: return fpu.add(addend, minus(fpu.multiply(n, m)));
    case MultiplyAddToNegated: return fpu.add(minus(addend), fpu.multiply(n, m));
    case MultiplySubtractFromNegated: return fpu.add(minus(addend), minus(fpu.multiply(n, m)));
    case FusedAdd: return fpu.fused_multiply_add(addend, n, m);
    case FusedSubtract: return fpu.fused_multiply_add(addend, minus(n), m);
    case FusedAddToNegated: return fpu.fused_multiply_add(minus(addend), n, m);
    default: return fpu.fused_multiply_add(minus(addend), minus(n), m);
    }
}

// The fields of the FPSCR.
constexpr u32 kFloatFlags = 0xf0000000;
constexpr u32 kFloatModes = 0x07c00000;
constexpr u32 kFloatExceptions = 0x0000009f;

// Gives function(fpu, operands...), and the FPSCR with any exceptions that it raised.
auto on_fpu(const auto& core, auto function, auto... operands) {
    const auto both = opaque(
        [&](u32 fpscr, auto... words) {
            const u32 result = function(Ieee754(fpscr), words...);
            return u64{fpscr} << 32 | result;
        },
        core.r(kFpscr) & kFloatModes, operands...);
    return std::pair(as<u32>(both), core.r(kFpscr) | (as<u32>(both >> 32) & kFloatExceptions));
}

void set_float(const auto& core, const Operands& op, auto function, auto... operands) {
    const auto [result, fpscr] = on_fpu(core, function, operands...);
    core.set(op.rd, result);
    core.set(kFpscr, fpscr);
}

constexpr auto float_arithmetic = [](const auto& core, const Operands& op) {
    const auto compute = [&](Ieee754 fpu, u32 n, u32 m, u32 addend) {
        return float_result(fpu, static_cast<FloatOperation>(op.immediate), n, m, addend);
    };
    set_float(core, op, compute, core.r(op.rn), core.r(op.rm), core.r(op.rs));
};

// `immediate` is 1 for VCMPE.
constexpr auto float_compare = [](const auto& core, const Operands& op) {
    const auto compare = [&](Ieee754 fpu, u32 n, u32 m) {
        return fpu.compare(n, m, op.immediate != 0);
    };
    const auto [nzcv, fpscr] = on_fpu(core, compare, core.r(op.rn), core.r(op.rm));
    core.set(kFpscr, nzcv << 28 | (fpscr & ~kFloatFlags));
};

// `immediate` holds the bytes of a FixedPoint.
template <bool to_float>
constexpr auto convert_fixed = [](const auto& core, const Operands& op) {
    const auto convert = [format = std::bit_cast<FixedPoint>(op.immediate)](Ieee754 fpu, u32 x) {
        return to_float ? fpu.from_fixed(x, format) : fpu.to_fixed(x, format);
    };
    set_float(core, op, convert, core.r(op.rm));
};

// In these two, `immediate` is 1 for the top half.
constexpr auto half_to_float = [](const auto& core, const Operands& op) {
    set_float(
        core, op, [](Ieee754 fpu, u32 x) { return fpu.from_half(x); },
        core.r(op.rm) >> (16 * op.immediate));
};

constexpr auto float_to_half = [](const auto& core, const Operands& op) {
    const u32 place = 16 * op.immediate;
    const auto [half, fpscr] =
        on_fpu(core, [](Ieee754 fpu, u32 x) { return fpu.to_half(x); }, core.r(op.rm));
    core.set(op.rd, (core.r(op.rn) & ~(0xffffU << place)) | (half & 0xffff) << place);
    core.set(kFpscr, fpscr);
};

constexpr auto read_float_status = [](const auto& core, const Operands& op) {
    core.set(op.rd, core.r(kFpscr));
};

constexpr auto read_float_flags = [](const auto& core, const Operands& /*op*/) {
    core.flags().set_nzcv(core.r(kFpscr));
};

constexpr auto write_float_status = [](const auto& core, const Operands& op) {
    core.set(kFpscr, core.r(op.rm) & (kFloatFlags | kFloatModes | kFloatExceptions));
};

// VMOV of two registers.
constexpr auto move_pair = [](const auto& core, const Operands& op) {
    core.set(op.rd, core.r(op.rm));
    core.set(op.rn, core.r(op.rs));
};

} // namespace pkbench::arm
