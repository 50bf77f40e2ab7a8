// What each thing that an accelerator does costs. docs/plugins.md gives the rules.
#pragma once

#include "core/core.hpp"

namespace pkbench::timing {

class AcceleratorTimes {
public:
    // It names the class of each plug-in, so that a core which is made later reads their keys too.
    explicit AcceleratorTimes(const Settings& machine);

    // The core stands still from the cycle `now`, for the sum of these.
    [[nodiscard]] Stalls run(const Step& step, Cycle now, Ports& ports) const;

private:
    std::map<Class, u32> call_cycles_;
    u32 latency_ = 0;
    u32 beat_cycles_ = 0;
    u32 bus_bytes_ = 4;
};

} // namespace pkbench::timing
