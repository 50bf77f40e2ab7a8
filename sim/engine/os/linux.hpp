// Linux's EABI system calls, for one process with one thread. docs/guests.md lists them.
#pragma once

#include <array>

#include "os/system.hpp"

namespace pkbench::os {

using Arguments = std::array<u32, 6>;

// Signals that the process sends itself. One that would run a handler fails the run.
class Signals {
public:
    i32 set_action(System& system, u32 signal, u32 action, u32 old_action);
    i32 set_mask(System& system, u32 how, u32 mask, u32 old_mask);
    i32 raise(System& system, u32 signal);

private:
    static constexpr u32 kCount = 64;
    using Action = std::array<u32, 5>; // the handler, then flags, restorer and mask

    void deliver(System& system);

    std::array<Action, kCount> actions_{};
    u64 blocked_ = 0;
    u64 pending_ = 0;
};

class Linux {
public:
    // Throws Failure for a call that is not supported.
    u32 call(System& system, u32 number, const Arguments& arguments);

private:
    Signals signals_;
};

// Each group gives the call's result, or nothing if the call, or this use of it, is not its own.
using Answer = std::optional<i64>;
Answer file_call(System& system, u32 number, const Arguments& arguments);
Answer memory_call(System& system, u32 number, const Arguments& arguments);
Answer time_call(System& system, u32 number, const Arguments& arguments);
Answer process_call(System& system, Signals& signals, u32 number, const Arguments& arguments);

} // namespace pkbench::os
