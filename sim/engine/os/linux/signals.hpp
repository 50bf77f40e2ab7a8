// Signals that the process sends itself or has a timer send.
#pragma once

#include <array>

#include "os/system.hpp"

namespace pkbench::os {

class Signals {
public:
    // An interval timer, in nanoseconds of the guest's clock. It is off while `due` is 0.
    struct Timer {
        u64 due = 0;
        u64 interval = 0;
    };
    static constexpr u64 kForEver = ~u64{0};

    // `system` must outlive it.
    explicit Signals(System& system) : system_(system) {}

    // Whether `struct sigaction` has the field sa_restorer, which newer instruction sets leave out.
    bool actions_have_restorer = true;

    // These take the guest's pointers, and give an error or 0.
    i32 set_action(u32 signal, u32 action, u32 old_action);
    i32 set_mask(u32 how, u32 mask, u32 old_mask);
    i32 set_stack(u32 stack, u32 old_stack, u32 sp);
    i32 raise(u32 signal);
    [[nodiscard]] u64 pending() const { return pending_; }

    // Real, virtual and profiling, which all follow the one clock.
    std::array<Timer, 3>& timers() { return timers_; }
    // Whether a timer will yet interrupt a guest that only waits.
    [[nodiscard]] bool alarm_is_set() const { return next_alarm(blocked_) != kForEver; }
    // Sleeps until `time` or a signal, and gives an error if it was a signal. `mask`, if there is
    // one, is blocked until then.
    i32 sleep_until(u64 time, std::optional<u64> mask = std::nullopt);

    struct Stack {
        u32 start;
        u32 flags;
        u32 size;
    };
    // What an instruction set needs to build a signal's frame and enter its handler.
    struct Delivery {
        u32 signal;
        u32 handler;
        std::optional<u32> restorer;
        std::optional<std::array<u32, 32>> information; // siginfo_t, if the handler wants it
        u32 top;                                        // the frame goes below this
        Stack stack;
        u64 mask; // to block again when the handler returns
    };
    // The next signal whose handler is due, until there is none. A fatal one ends the guest.
    std::optional<Delivery> take_due(u32 sp);
    // SIGILL for the instruction at `address`, if it has a handler.
    std::optional<Delivery> take_undefined(u32 address, u32 sp);
    void block(u64 mask);

private:
    static constexpr u32 kCount = 64;
    struct Action {
        u32 handler;
        u32 flags;
        u32 restorer;
        std::array<u32, 2> mask;
    };

    [[nodiscard]] bool is_ignored(u32 signal) const;
    [[nodiscard]] u64 next_alarm(u64 blocked) const;
    [[nodiscard]] Stack stack_seen_from(u32 sp) const;
    void raise_due_timers();
    Delivery take(u32 signal, const std::array<u32, 3>& details, u32 sp);

    System& system_;
    std::array<Action, kCount> actions_{};
    std::array<Timer, 3> timers_{};
    Stack stack_{};
    u64 blocked_ = 0;
    u64 pending_ = 0;
    std::optional<u64> mask_before_sleep_;
};

} // namespace pkbench::os
