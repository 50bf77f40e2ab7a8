// One timeline for each different pipeline among some machines.
#pragma once

#include <algorithm>

#include "base/shared.hpp"
#include "core/xscale/timeline.hpp"

namespace pkbench::timing {

class Timelines {
public:
    Timelines(std::span<const Settings* const> machines, u64 window_bytes)
        : window_bytes_(window_bytes) {
        for (const Settings* machine : machines) {
            line_bytes_ = std::min(line_bytes_, machine->number("icache.line_bytes"));
        }
    }

    const Timeline& of(const Settings& machine) {
        const CoreConfig core(machine);
        return timelines_.get(core, core, line_bytes_, window_bytes_);
    }

    void advance(const Batch& batch, bool measured) {
        for (const auto& timeline : timelines_) {
            timeline->advance(batch, measured);
        }
    }

    void forget_code() {
        for (const auto& timeline : timelines_) {
            timeline->forget_code();
        }
    }

private:
    u64 window_bytes_;
    u32 line_bytes_ = ~0U; // the shortest, within which fetches can be merged
    Shared<CoreConfig, Timeline> timelines_;
};

} // namespace pkbench::timing
