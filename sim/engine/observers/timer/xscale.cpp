#include "observers/timer/xscale.hpp"

namespace pkbench::timing {

XScaleTimer::XScaleTimer(std::span<const Settings* const> machines, u64 window_bytes)
    : window_bytes_(window_bytes), timelines_(machines, window_bytes), banked_(window_bytes),
      systems_(window_bytes) {
    for (const Settings* settings : machines) {
        const Timeline& timeline = timelines_.of(*settings);
        Machine machine{&timeline,
                        &tlb_for(*settings, &timeline),
                        &tlb_for(*settings, nullptr),
                        settings->number("tlb.miss_cycles"),
                        {}};
        if (BankedSystems::can_model(*settings)) {
            machine.memory = banked_.add(*settings, timeline);
        } else {
            const Hierarchy hierarchy = systems_.add(*settings, timeline);
            const BusConfig bus(*settings);
            Plain& plain = plain_.get(&hierarchy.next, timeline, hierarchy);
            Plain::Timed timed{Bus<Total>(bus, hierarchy.slots()), {}};
            machine.memory = PlainMachine(&plain, &plain.buses.get(bus, std::move(timed)));
        }
        machines_.push_back(machine);
    }
}

const XScaleTimer::CountedTlb& XScaleTimer::tlb_for(const Settings& machine,
                                                    const Timeline* timeline) {
    const TlbConfig config(machine);
    return tlbs_.get({timeline, config}, timeline, config, window_bytes_);
}

void XScaleTimer::observe(const Batch& batch, bool measured) {
    timelines_.advance(batch, measured);
    banked_.advance(batch, measured);
    systems_.advance(batch, measured);
    for (const auto& each : tlbs_) {
        if (each->tlb.has_evicted() || banked_.may_have_new_line(each->timeline)) {
            const auto missed =
                each->tlb.run(each->timeline != nullptr ? each->timeline->fetches() : batch.data);
            each->misses += measured ? missed.size() : 0;
        }
    }
    for (const auto& plain : plain_) {
        if (measured) {
            plain->advance();
        }
    }
}

// With the buses inside, the host mispredicts each transfer's kind once and not once for each.
void XScaleTimer::Plain::advance() {
    for (const Transfer& transfer : hierarchy.next.transfers()) {
        for (const auto& timed : buses) {
            timed->bus.take(transfer, timed->stalls);
        }
    }
    for (const auto& timed : buses) {
        timed->bus.end_batch(timeline.batch_cycles());
    }
}

void XScaleTimer::end_region() {
    banked_.drain();
    for (const auto& plain : plain_) {
        for (const auto& timed : plain->buses) {
            timed->bus.drain();
        }
    }
}

std::vector<Counts> XScaleTimer::counts() const {
    std::map<const Timeline*, Counts> of_timeline;
    std::vector<Counts> all;
    for (const Machine& machine : machines_) {
        Counts& shared = of_timeline[machine.timeline];
        if (shared.empty()) {
            shared = machine.timeline->counts();
        }
        Counts& counts = all.emplace_back(shared);
        counts["dcache_accesses"] = counts["loads"] + counts["stores"];
        counts["tlb_misses"] = machine.itlb->misses + machine.dtlb->misses;
        counts["stall_tlb"] = counts["tlb_misses"] * machine.tlb_miss_cycles;
        if (const auto* plain = std::get_if<PlainMachine>(&machine.memory)) {
            plain->first->hierarchy.report(counts);
            plain->second->bus.report(counts);
            counts["stall_icache"] = plain->second->stalls.of(Side::Fetch);
            counts["stall_dcache"] = plain->second->stalls.of(Side::Data);
        } else {
            banked_.report(std::get<std::size_t>(machine.memory), counts);
        }
    }
    return all;
}

} // namespace pkbench::timing
