// The rule of timing/bus.hpp for one machine, a miss at a time. The two must agree, or
// `pkbench profile` refuses to report.
#pragma once

#include <algorithm>

#include "core/timeline.hpp"
#include "observers/profiler/profile.hpp"

namespace pkbench::profile {

// A miss, at its time on the ideal timeline, with the instruction that it is charged to.
struct Transfer {
    timing::Time time;
    Cost* cost;
    bool wrote_back;
};

class BusRule {
public:
    explicit BusRule(u32 penalty) : penalty_(penalty) {}

    // Charges the stalls of a batch that ends at `now`. In one cycle, the fetch goes first.
    void advance(std::span<const Transfer> fetches, std::span<const Transfer> data,
                 timing::Time now) {
        auto fetch = fetches.begin();
        for (const Transfer& miss : data) {
            for (; fetch != fetches.end() && static_cast<i32>(fetch->time - miss.time) <= 0;
                 ++fetch) {
                fill(*fetch, &Cost::stall_icache);
            }
            fill(miss, &Cost::stall_dcache);
        }
        for (; fetch != fetches.end(); ++fetch) {
            fill(*fetch, &Cost::stall_icache);
        }
        // Times wrap round, so a finished write-back must not linger.
        if (now - last_.time >= penalty_) {
            drain();
        }
    }

    // No later miss waits for an earlier write-back.
    void drain() { last_.wrote_back = false; }

private:
    // The wait for a write-back is charged to the instruction that evicted the line.
    void fill(const Transfer& miss, u64 Cost::* stall) {
        if (last_.wrote_back) {
            last_.cost->stall_dcache += penalty_ - std::min(miss.time - last_.time, penalty_);
        }
        miss.cost->*stall += penalty_;
        last_ = miss;
    }

    u32 penalty_;
    Transfer last_{};
};

} // namespace pkbench::profile
