// The keys of the XScale-like pipeline. Machines that agree on them share one timeline.
#pragma once

#include <algorithm>

#include "core/predictor.hpp"

namespace pkbench::timing {

struct CoreConfig {
    u32 fetch_ahead;
    u32 load_use_cycles;
    u32 multiply_cycles;
    u32 mispredict_cycles;
    PredictorConfig predictor;

    explicit CoreConfig(const Settings& machine)
        : fetch_ahead(machine.number("core.fetch_ahead")),
          load_use_cycles(machine.number("pipeline.load_use_cycles")),
          multiply_cycles(machine.number("pipeline.multiply_cycles")),
          mispredict_cycles(machine.number("pipeline.mispredict_cycles")), predictor(machine) {}

    // By how much the queue and the mispredict are longer than the shortest that gem5 allows.
    [[nodiscard]] u32 extra_queue() const { return std::max(fetch_ahead, 4U) - 4; }
    [[nodiscard]] u32 extra_delay() const { return std::max(mispredict_cycles, 5U) - 5; }
    // Whether run_ahead.hpp applies.
    [[nodiscard]] bool runs_far_ahead() const {
        return fetch_ahead >= 4 && extra_queue() + extra_delay() > 0;
    }

    auto operator<=>(const CoreConfig&) const = default;
};

} // namespace pkbench::timing
