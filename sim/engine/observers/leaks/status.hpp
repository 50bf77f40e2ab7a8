// How secrets pass through the status registers, and through the FPU, which keeps one of its own.
#pragma once

#include "isa/arm/system.hpp"
#include "observers/leaks/state.hpp"

namespace pkbench::leaks {

constexpr u32 kQBit = 27;
constexpr u32 kFirstGeBit = 16;
// The fields of the FPSCR.
constexpr u32 kFloatFlags = 0xf0000000;
constexpr u32 kFloatModes = 0x07c00000;
constexpr u32 kFloatExceptions = 0x0000009f;

inline u32 status_mask(const State& state) {
    u32 mask = to_status(state.conditions) | when(state.q, 1U << kQBit);
    for (u32 lane = 0; lane < 4; ++lane) {
        mask |= when(bit(state.ge, 8 * lane), 1U << (kFirstGeBit + lane));
    }
    return mask;
}

inline void set_flags_mask(State& state, u32 mask) {
    state.conditions = from_status(mask);
    state.q = bit(mask, kQBit);
}

inline void read_status(const Step& step, State& state, const Cpu& /*cpu*/) {
    const bool is_status =
        step.in().kind == Kind::ReadStatus || step.immediate <= arm::kLastWithApsr;
    const bool is_stack = step.immediate == arm::Msp || step.immediate == arm::Psp;
    state.mask(step.rd) = is_status
                              ? status_mask(state)
                              : when(state.special, kAll) | when(is_stack, state.mask(arm::kSp));
}

inline void write_status(const Step& step, State& state, const Cpu& /*cpu*/) {
    if (step.in().set_flags) {
        set_flags_mask(state, state.mask(step.rm));
    }
}

// The special registers share one mark, which stays: no program keeps a secret in one.
inline void write_special(const Step& step, State& state, const Cpu& /*cpu*/) {
    const u32 number = bits(step.immediate, 7, 0);
    const u32 mask = state.mask(step.rn);
    if (number > arm::kLastStatus) {
        const bool moves_sp = number == arm::Msp || number == arm::Psp || number == arm::Control;
        state.special |= (mask | when(moves_sp, state.mask(arm::kSp))) != 0;
        state.mask(arm::kSp) |= when(moves_sp && state.special, kAll);
    }
    if (step.in().set_flags) {
        set_flags_mask(state, mask);
    }
    if (number <= arm::kLastWithApsr && bit(step.immediate, 8)) {
        state.ge = 0;
        for (u32 lane = 0; lane < 4; ++lane) {
            state.ge |= when(bit(mask, kFirstGeBit + lane), 0xffU << (8 * lane));
        }
    }
}

// Any secret bit makes the whole result secret, and the exceptions too.
inline void float_operation(const Step& step, State& state, const Cpu& /*cpu*/) {
    const Instruction& in = step.in();
    u32& fpscr = state.masks.fpscr;
    const u32 rn = state.mask(in.rn);
    const u32 operands =
        when(in.kind != Kind::FloatToHalf, rn) | state.mask(in.rm) | state.mask(in.rs);
    const u32 secret = when((operands | (fpscr & kFloatModes)) != 0, kAll);
    const bool divides = step.site->operation.kind == Class::FloatDivide;
    state.divided_floats |= divides;
    if (operands != 0 && divides) {
        state.report(in, Cause::Divide);
    }
    fpscr |= secret & kFloatExceptions;
    if (in.kind == Kind::FloatCompare) {
        fpscr = (fpscr & ~kFloatFlags) | (secret & kFloatFlags);
    } else if (in.kind == Kind::FloatToHalf) {
        const u32 half = 0xffffU << (16 * in.immediate);
        state.mask(in.rd) = (rn & ~half) | (secret & half);
    } else {
        state.mask(in.rd) = secret;
    }
}

inline void read_float_status(const Step& step, State& state, const Cpu& /*cpu*/) {
    if (step.in().set_flags) {
        state.conditions = from_status(state.masks.fpscr);
    } else {
        state.mask(step.rd) = state.masks.fpscr;
    }
}

inline void write_float_status(const Step& step, State& state, const Cpu& /*cpu*/) {
    state.masks.fpscr = state.mask(step.rm) & (kFloatFlags | kFloatModes | kFloatExceptions);
}

} // namespace pkbench::leaks
