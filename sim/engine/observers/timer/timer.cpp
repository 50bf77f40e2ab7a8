#include "observers/timer/timer.hpp"

#include <algorithm>

namespace pkbench::timing {
namespace {

u32 smallest_line(std::span<const MachineConfig> machines) {
    const auto line_bytes = [](const MachineConfig& machine) { return machine.style.line_bytes; };
    return line_bytes(*std::ranges::min_element(machines, {}, line_bytes));
}

} // namespace

Timer::Timer(std::span<const MachineConfig> machines, u64 window_bytes)
    : timeline_(machines[0].core, smallest_line(machines), window_bytes),
      tlb_miss_cycles_(machines[0].core.tlb_miss_cycles), itlb_(machines[0].core, window_bytes),
      dtlb_(machines[0].core, window_bytes) {
    for (const MachineConfig& machine : machines) {
        const Seat icache = seat(ibanks_, machine.style, machine.icache);
        const Seat dcache = seat(dbanks_, machine.style, machine.dcache);
        const std::size_t shared = link(icache.bank, dcache.bank);
        const u32 penalty = machine.miss_penalty_cycles;
        const u32 on_bus = links_[shared].bus.add_machine(icache.cache, dcache.cache, penalty);
        machines_.push_back({icache, dcache, shared, on_bus, penalty});
    }
    for (Bank& bank : ibanks_) {
        bank.caches = CacheBank::make(bank.style, bank.geometries, Traffic::Reads, window_bytes);
    }
    for (Bank& bank : dbanks_) {
        bank.caches =
            CacheBank::make(bank.style, bank.geometries, Traffic::ReadsAndWrites, window_bytes);
    }
}

// Only the last bank of a style can have room, so an equal cache is found before a free seat.
Timer::Seat Timer::seat(std::vector<Bank>& banks, const CacheStyle& style, Geometry geometry) {
    for (std::size_t index = 0;; ++index) {
        if (index == banks.size()) {
            banks.emplace_back().style = style;
        }
        std::vector<Geometry>& seated = banks[index].geometries;
        const auto cache = static_cast<u32>(std::ranges::find(seated, geometry) - seated.begin());
        if (banks[index].style == style && cache < kBankCaches) {
            if (cache == seated.size()) {
                seated.push_back(geometry);
            }
            return {index, cache};
        }
    }
}

std::size_t Timer::link(std::size_t icaches, std::size_t dcaches) {
    const auto found = std::ranges::find_if(links_, [&](const Link& each) {
        return each.icaches == icaches && each.dcaches == dcaches;
    });
    const auto index = static_cast<std::size_t>(found - links_.begin());
    if (found == links_.end()) {
        links_.push_back({icaches, dcaches, {}});
    }
    return index;
}

void Timer::advance(const Batch& batch) {
    timeline_.advance(batch);
    for (Bank& bank : ibanks_) {
        bank.misses = bank.caches->run(timeline_.fetches());
    }
    for (Bank& bank : dbanks_) {
        bank.misses = bank.caches->run(batch.data);
    }
    itlb_.run(timeline_.fetches(), *ibanks_[0].caches);
    dtlb_.run(batch.data, *dbanks_[0].caches);
    for (Link& link : links_) {
        link.bus.advance(timeline_, ibanks_[link.icaches].misses, batch.data,
                         dbanks_[link.dcaches].misses);
    }
}

std::vector<Counters> Timer::read() {
    for (Link& link : links_) {
        link.bus.drain();
    }
    Counters core = timeline_.totals();
    core.tlb_misses = itlb_.misses() + dtlb_.misses();
    core.stall_tlb = core.tlb_misses * tlb_miss_cycles_;

    std::vector<Counters> all;
    for (const Machine& machine : machines_) {
        const CacheBank& dcaches = *dbanks_[machine.dcache.bank].caches;
        Counters& counters = all.emplace_back(core);
        counters.icache_misses = ibanks_[machine.icache.bank].caches->misses(machine.icache.cache);
        counters.dcache_misses = dcaches.misses(machine.dcache.cache);
        counters.writebacks = dcaches.writebacks(machine.dcache.cache);
        counters.stall_icache = counters.icache_misses * machine.penalty;
        counters.stall_dcache = (counters.dcache_misses * machine.penalty) +
                                links_[machine.link].bus.wait_cycles(machine.on_bus);
    }
    return all;
}

} // namespace pkbench::timing
