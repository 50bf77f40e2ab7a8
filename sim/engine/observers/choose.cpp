#include "observers/choose.hpp"

#include "observers/profiler/cortex_m.hpp"
#include "observers/profiler/xscale.hpp"
#include "observers/timer/cortex_m.hpp"
#include "observers/timer/xscale.hpp"

namespace pkbench {
namespace {

bool is_cortex_m(const Settings& machine) { return machine.word("core.model") != "xscale"; }

} // namespace

std::unique_ptr<Timer> make_timer(std::span<const Settings* const> machines, u64 window_bytes) {
    if (is_cortex_m(*machines.front())) {
        return std::make_unique<timing::CortexMTimer>(machines);
    }
    return std::make_unique<timing::XScaleTimer>(machines, window_bytes);
}

std::unique_ptr<profile::Profiler> make_profiler(const Settings& machine,
                                                 const profile::Areas& areas, u64 window_bytes) {
    if (is_cortex_m(machine)) {
        return std::make_unique<profile::CortexMProfiler>(machine);
    }
    return std::make_unique<profile::XScaleProfiler>(machine, areas, window_bytes);
}

} // namespace pkbench
