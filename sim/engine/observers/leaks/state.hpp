// All that is known of the guest's secrets.
#pragma once

#include "exec/inspector.hpp"
#include "observers/leaks/conditions.hpp"
#include "observers/leaks/findings.hpp"
#include "observers/leaks/marks.hpp"
#include "observers/leaks/shadow.hpp"

namespace pkbench::leaks {

// It is the inspector itself, so that a probe finds it through the interpreter's context.
struct State : Inspector {
    State(const Memory& guest, const InstructionSet& instruction_set)
        : memory(guest), isa(instruction_set), shadow(guest, instruction_set) {}

    std::array<u32, kRegisters> masks{}; // the secret bits of each register
    Conditions conditions = 0;

    const Memory& memory;
    const InstructionSet& isa;
    Shadow shadow;
    Calls calls;
    Findings findings;
    Marks marks;
    std::vector<std::pair<u32, u32>> constants; // the start and end of each read-only section

    [[gnu::noinline]] void report(u32 address, Cause cause, Reach reach = {}) {
        findings.add(address, cause, calls, reach);
    }
};

} // namespace pkbench::leaks
