// The keys of the XScale-like pipeline. Machines that agree on them share one timeline.
#pragma once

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

    auto operator<=>(const CoreConfig&) const = default;
};

} // namespace pkbench::timing
