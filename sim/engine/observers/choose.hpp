// Gives machines to the timer and the profiler of their family of cores.
#pragma once

#include <memory>
#include <span>

#include "base/settings.hpp"
#include "observers/profiler/areas.hpp"

namespace pkbench {

// The machines run one binary, so they are all of one family.
std::unique_ptr<Timer> make_timer(std::span<const Settings* const> machines, u64 window_bytes);
std::unique_ptr<profile::Profiler> make_profiler(const Settings& machine,
                                                 const profile::Areas& areas, u64 window_bytes);

} // namespace pkbench
