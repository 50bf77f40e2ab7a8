// Where secrets decide what runs: branches and conditions.
#pragma once

#include "observers/leaks/status.hpp"
#include "observers/leaks/transfers.hpp"

namespace pkbench::leaks {

inline void no_effect(const Step& /*step*/, State& /*state*/, const Cpu& /*cpu*/) {}

inline void conditional_branch(const Step& step, State& state, const Cpu& /*cpu*/) {
    if ((state.conditions & step.tested) != 0) {
        state.report(step.in(), Cause::Branch);
    }
}

// CBZ and CBNZ.
inline void compare_and_branch(const Step& step, State& state, const Cpu& cpu) {
    if (may_be_zero_or_not(state.read(cpu, step.rn))) {
        state.report(step.in(), Cause::Branch);
    }
}

// B, BL, BX and BLX, once taken.
inline void branch(const Step& step, State& state, const Cpu& cpu) {
    const Instruction& in = step.in();
    if (state.mask(step.rm) != 0) {
        state.report(in, Cause::Target);
    }
    if (in.link) {
        state.mask(arm::kLr) = 0;
        state.calls.call(in.address, in.next() & ~1U, cpu.r[arm::kSp]);
    }
}

// After any indirect branch but a call.
inline void jump(const Step& step, State& state, const Cpu& cpu) {
    const Instruction& in = step.in();
    if (std::exchange(state.mask(arm::kPc), 0) != 0) {
        state.report(in, Cause::Target);
    }
    const u32 target = cpu.r[in.kind == Kind::BranchExchange ? in.rm : arm::kPc];
    state.calls.jump(target & ~1U, cpu.r[arm::kSp], step.site->operation.flow == Flow::Return);
}

// Whatever the instruction would write is secret, whether or not it runs.
[[gnu::noinline]] inline void run_or_not(const Step& step, State& state, const Cpu& cpu) {
    const Site& site = *step.site;
    const Instruction& in = site.in;
    const Operation& op = site.operation;
    const u32 first = op.stores > 0 ? addresses_of(site, state, cpu).first.value : 0;
    if (step.runs(cpu)) {
        step.rule(step, state, cpu);
    }
    for (u32 index = 0; index < op.stores; ++index) {
        state.shadow.store(first + (4 * index), bytes_each(in), kAll);
    }
    // A push or a pop has been reported, and would otherwise make every local's address secret.
    const u32 spared = when(in.write_back && in.rn == arm::kSp, 1U << arm::kSp);
    const u64 written = (in.writes() & ~spared) | u64{op.float_writes} << arm::kS0;
    for (u64 left = written; left != 0; left &= left - 1) {
        state.mask(static_cast<u32>(std::countr_zero(left))) = kAll;
    }
    state.conditions |= when(in.set_flags, from_flags(kFlags));
    const auto is = [&](auto... kinds) { return ((in.kind == kinds) || ...); };
    state.q |=
        is(Kind::Saturating, Kind::Saturate, Kind::SaturateHalves, Kind::MultiplyHalves,
           Kind::MultiplyWordHalf, Kind::MultiplyDual, Kind::WriteStatus, Kind::WriteSpecial);
    state.ge |= when(is(Kind::Parallel, Kind::WriteSpecial), kAll);
    state.special |= is(Kind::ChangeState) ||
                     (is(Kind::WriteSpecial) && bits(in.immediate, 7, 0) > arm::kLastStatus);
    const bool computes = in.kind >= Kind::FloatArithmetic && in.kind <= Kind::FloatToHalf;
    state.masks.fpscr |= when(computes || is(Kind::WriteFloatStatus), kFloatExceptions) |
                         when(is(Kind::FloatCompare, Kind::WriteFloatStatus), kFloatFlags) |
                         when(is(Kind::WriteFloatStatus), kFloatModes);
}

inline bool uses_floats(const Operation& op) { return (op.float_reads | op.float_writes) != 0; }

// Besides what the code itself tells, any of the FPU's instructions waits for a division that is
// under way.
inline bool skipping_shows_now(const Site& site, const State& state) {
    return site.skipping_shows || (state.divided_floats && uses_floats(site.operation));
}

// For a conditional move or sum whose time, or the next instruction's, may show whether it ran.
inline void select_visibly(const Step& step, State& state, const Cpu& cpu) {
    if ((state.conditions & step.tested) != 0 && skipping_shows_now(*step.site, state)) {
        state.report(step.in(), Cause::Condition);
    }
    step.rule(step, state, cpu);
}

// For any other conditional instruction.
inline void guard(const Step& step, State& state, const Cpu& cpu) {
    if ((state.conditions & step.tested) != 0) [[unlikely]] {
        const bool branches = step.site->operation.branches();
        if (skipping_shows_now(*step.site, state)) {
            state.report(step.in(), branches ? Cause::Branch : Cause::Condition);
        }
        if (!branches) {
            run_or_not(step, state, cpu);
            return;
        }
    }
    if (step.runs(cpu)) {
        step.rule(step, state, cpu);
    }
}

} // namespace pkbench::leaks
