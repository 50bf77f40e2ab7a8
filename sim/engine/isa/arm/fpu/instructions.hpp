// What the FPU's own instructions do. Its moves, loads and stores are the core's.
#pragma once

#include "isa/arm/core.hpp"
#include "isa/arm/fpu/ieee754.hpp"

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

inline void float_arithmetic(Core& core, const Operands& op) {
    core.r(op.rd) = float_result(Ieee754(core.cpu.fpscr), static_cast<FloatOperation>(op.immediate),
                                 core.r(op.rn), core.r(op.rm), core.r(op.rs));
}

// `immediate` is 1 for VCMPE.
inline void float_compare(Core& core, const Operands& op) {
    u32& fpscr = core.cpu.fpscr;
    const u32 nzcv = Ieee754(fpscr).compare(core.r(op.rn), core.r(op.rm), op.immediate != 0);
    fpscr = nzcv << 28 | bits(fpscr, 27, 0);
}

// In these two, `immediate` holds the bytes of a FixedPoint.
inline void fixed_to_float(Core& core, const Operands& op) {
    core.r(op.rd) =
        Ieee754(core.cpu.fpscr).from_fixed(core.r(op.rm), std::bit_cast<FixedPoint>(op.immediate));
}

inline void float_to_fixed(Core& core, const Operands& op) {
    core.r(op.rd) =
        Ieee754(core.cpu.fpscr).to_fixed(core.r(op.rm), std::bit_cast<FixedPoint>(op.immediate));
}

// In these two, `immediate` is 1 for the top half.
inline void half_to_float(Core& core, const Operands& op) {
    core.r(op.rd) = Ieee754(core.cpu.fpscr).from_half(core.r(op.rm) >> (16 * op.immediate));
}

inline void float_to_half(Core& core, const Operands& op) {
    const u32 place = 16 * op.immediate;
    const u32 half = Ieee754(core.cpu.fpscr).to_half(core.r(op.rm));
    core.r(op.rd) = (core.r(op.rn) & ~(0xffffU << place)) | half << place;
}

inline void read_float_status(Core& core, const Operands& op) { core.r(op.rd) = core.cpu.fpscr; }

inline void read_float_flags(Core& core, const Operands& /*op*/) {
    Flags& flags = core.cpu.flags;
    flags.set_nzcvq((core.cpu.fpscr & 0xf0000000) | bits(flags.nzcvq(), 27, 0));
}

inline void write_float_status(Core& core, const Operands& op) {
    constexpr u32 kImplemented = 0xf7c0009f;
    core.cpu.fpscr = core.r(op.rm) & kImplemented;
}

} // namespace pkbench::arm
