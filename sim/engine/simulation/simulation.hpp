// Executes a program once and times it on every machine.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "core/config.hpp"
#include "observers/profiler/profile.hpp"
#include "os/launch.hpp"
#include "trace/counters.hpp"

namespace pkbench {

// Measuring runs from the instruction at `start` up to the one at `stop`, each time it is reached.
struct Markers {
    u32 start = 0;
    u32 stop = 0;
};

struct Request {
    os::Launch launch;
    std::vector<timing::MachineConfig> machines; // at least one
    std::optional<Markers> region;               // the whole program, if absent
    u64 max_instructions = 0;
    bool profile = false; // on the first machine
};

struct Result {
    os::Output output;
    std::vector<timing::Counters> counters; // one for each machine
    // Each is absent if the program keeps its own where we cannot find it.
    std::optional<u32> peak_stack_bytes = 0;
    std::optional<u32> peak_heap_bytes;
    u32 regions = 0; // how many were completed
    bool ended_in_region = false;
    std::optional<profile::Profile> profile;
};

// Throws Fault. `poll` is called many times a second, and may throw to end the run.
Result simulate(const Request& request, const std::function<void()>& poll);

} // namespace pkbench
