#include "observers/choose.hpp"

#include "observers/profiler/xscale.hpp"
#include "observers/timer/xscale.hpp"

namespace pkbench {

std::unique_ptr<Timer> make_timer(std::span<const Settings* const> machines, u64 window_bytes) {
    return std::make_unique<timing::XScaleTimer>(machines, window_bytes);
}

std::unique_ptr<profile::Profiler> make_profiler(const Settings& machine,
                                                 const profile::Areas& areas, u64 window_bytes) {
    return std::make_unique<profile::XScaleProfiler>(machine, areas, window_bytes);
}

} // namespace pkbench
