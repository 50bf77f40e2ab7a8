// The plain way to time a core that runs on during a miss. The timeline has that one machine's
// caches behind its ports, so its times, stalls and counts include what the misses cost.
#pragma once

#include "machine/timeline.hpp"
#include "memory/coupled_caches.hpp"
#include "memory/system.hpp"

namespace pkbench::timing {

// A base class, so that the caches are made before the processor that refers to them.
struct OwnCaches {
    MemorySystems data;
    CoupledCaches caches;

    OwnCaches(const Settings& machine, u64 window_bytes)
        : data(window_bytes),
          caches(machine, data.add_level1(machine, nullptr, Side::Data), window_bytes) {}
};

// Its batches must hold no access to a device.
class CoupledTimeline final : private OwnCaches, public PlainTimeline {
public:
    CoupledTimeline(const Settings& machine, u64 window_bytes, bool is_profiled)
        : OwnCaches(machine, window_bytes),
          PlainTimeline(machine,
                        std::make_unique<Processor>(machine, machine.number("icache.line_bytes"),
                                                    window_bytes, &caches),
                        is_profiled) {}

    void observe(const Batch& batch, bool measured) override {
        data.advance(batch, measured);
        caches.begin_batch(batch, measured);
        PlainTimeline::observe(batch, measured);
        caches.end_batch();
    }
    [[nodiscard]] Counts counts() const override {
        Counts counts = PlainTimeline::counts();
        caches.report(counts);
        return counts;
    }

private:
    TimedBlock run(u32 visit, Ending& ending, std::span<const Event> events) override {
        caches.begin_visit(visit);
        const TimedBlock timed = PlainTimeline::run(visit, ending, events);
        caches.end_visit();
        return timed;
    }
};

} // namespace pkbench::timing
