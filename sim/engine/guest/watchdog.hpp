// Ends a guest that will not end by itself. It counts work, never time, so its verdict repeats.
#pragma once

#include "guest/process.hpp"
#include "trace.hpp"

namespace pkbench::guest {

class Watchdog {
public:
    // About how many instructions the engine could have run in the time that each of these takes.
    static constexpr u64 kCallCost = 100;
    static constexpr u64 kMarkerCost = 10'000;
    static constexpr u64 kForgetCost = 10'000;
    static constexpr u64 kNewExitCost = 2'000;

    Watchdog(const Process& process, u64 max_instructions)
        : process_(process), max_instructions_(max_instructions) {}

    // For work that no instruction pays for. It has an allowance as large as the instructions'.
    void charge(u64 cost) { overhead_ += cost; }

    // After every batch, with the instructions run so far. Throws Fault.
    void check(const Batch& batch, const arm::Cpu& cpu, u64 instructions, bool made_call);

private:
    bool is_stuck(const Batch& batch, const arm::Cpu& cpu, bool made_call);

    const Process& process_;
    u64 max_instructions_;
    u64 overhead_ = 0;
    std::size_t exits_ = 0;

    arm::Cpu anchor_;
    u32 batches_ = 0;
    bool suspect_ = false; // the anchor has come round once, and nothing has been stored since
};

} // namespace pkbench::guest
