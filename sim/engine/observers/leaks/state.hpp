// All that is known of the guest's secrets, and the form of a rule that updates it.
#pragma once

#include "exec/handlers.hpp"
#include "exec/inspector.hpp"
#include "observers/leaks/conditions.hpp"
#include "observers/leaks/findings.hpp"
#include "observers/leaks/marks.hpp"
#include "observers/leaks/shadow.hpp"

namespace pkbench::leaks {

using arm::Cpu;
using arm::Instruction;
using arm::Kind;

// The secret bits of the core's state.
struct Secrets {
    Cpu masks; // its registers and FPSCR hold masks, so instructions that move bits can run on it
    Conditions conditions = 0;
    bool q = false;
    u32 ge = 0;           // a byte of ones for each flag
    bool special = false; // a secret has been in one of a Cortex-M's special registers
};

struct State : Secrets {
    State(const Memory& guest, arm::Isa core)
        : memory(guest), shadow(guest, core != arm::Isa::V5TE), isa(core) {}

    const Memory& memory;
    Shadow shadow;
    arm::Isa isa;
    Calls calls;
    Findings findings;
    Marks marks;
    std::vector<std::pair<u32, u32>> constants; // the start and end of each read-only section
    u32 jump_to_mark = 0; // the tail call that is entering a mark's function, or 0
    bool divided_floats = false;

    u32& mask(u32 reg) { return masks.r[reg]; }
    [[nodiscard]] Bits read(const Cpu& cpu, u32 reg) const { return {cpu.r[reg], masks.r[reg]}; }
    [[gnu::noinline]] void report(const Instruction& in, Cause cause, Reach reach = {}) {
        findings.add(in.address, cause, calls, reach);
    }
};

// An instruction's part in marking: it is the first of pkbench_secret or of pkbench_public, a jump
// to one of those, or the last of a client request.
enum class Marking : u8 { None, Secret, Public, TailCall, Request };

// What the slower rules need to know of an instruction.
struct Site {
    Instruction in;
    Operation operation;
    Marking marking = Marking::None;
    bool skipping_shows = false; // in its time or its accesses
    u8 transfers = 0;
    std::array<u8, 32> transferred{}; // registers, from the lowest address up
};

struct Step;
// Runs before its instruction, and gives the instruction's results their masks.
using Rule = void (*)(const Step& step, State& state, const Cpu& cpu);

// One instruction's probe. What its rule needs on the usual path is here, in one line of the host's
// cache.
struct Step : arm::Probe {
    Rule rule = nullptr; // for a handler that guards it, or that sees to a mark first
    State* state = nullptr;
    const Site* site = nullptr;

    // An operand, or an offset, is (rm rotated right, and `kept`) plus `immediate`.
    u32 immediate = 0;
    u32 kept = kAll;
    u32 carry_from = 0; // the bit of rm that the shifter carries out
    u32 flip_rn = 0;
    u32 flip_operand = 0;
    u8 rotation = 0;
    u8 rd = arm::kZero;
    u8 rn = arm::kZero;
    u8 rm = arm::kZero;
    u8 flags_kept = 0; // by a logical operation that sets flags

    u8 tested = 0;  // the condition, unless its being secret does not matter
    u16 passes = 0; // a bit for each value of NZCV

    [[nodiscard]] const Instruction& in() const { return site->in; }
    [[nodiscard]] bool runs(const Cpu& cpu) const {
        const auto& f = cpu.flags;
        return bit(passes, when(f.n(), 8) | when(f.z(), 4) | when(f.c, 2) | when(f.v, 1));
    }

    // Returns false for an operand that has no such form.
    bool take_operand(const Instruction& in) {
        using enum arm::Operand;
        rm = in.rm;
        if (in.operand <= Register) {
            immediate = in.operand == Register ? 0 : in.immediate;
            return true;
        }
        if (in.operand != Lsl && in.operand != Lsr && in.operand != Ror) {
            return false;
        }
        const u32 right = in.operand == Lsl ? 32 - in.immediate : in.immediate;
        const auto low = static_cast<u32>(u64{kAll} >> right);
        rotation = static_cast<u8>(right % 32);
        kept = in.operand == Ror ? kAll : low ^ when(in.operand == Lsl, kAll);
        carry_from = 1U << (in.operand == Lsl ? right : right - 1);
        return true;
    }
    [[nodiscard]] u32 shifted(u32 word) const { return std::rotr(word, rotation) & kept; }
};

template <Rule rule>
[[gnu::flatten]] void as_handler(const arm::Op* op, arm::Context* context, Access* trace,
                                 u8* memory, u32 visit_tag) {
    const auto& step = static_cast<const Step&>(arm::Probe::of(*op));
    rule(step, *step.state, context->cpu);
    PKBENCH_GO_TO(op + 1);
}

// A rule, with a handler that runs it. Null stands for no rule.
struct Runnable {
    Rule rule;
    arm::Handler handler;
};
using Run = const Runnable*;

template <Rule rule>
inline constexpr Runnable kRunnable{rule, as_handler<rule>};
template <Rule rule>
inline constexpr Run run = &kRunnable<rule>;

} // namespace pkbench::leaks
