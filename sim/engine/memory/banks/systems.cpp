#include "memory/banks/systems.hpp"

#include "memory/bus.hpp"

namespace pkbench::timing {

bool BankedSystems::can_model(const Settings& machine) {
    const auto is_bare = [&](Side side) {
        const Level1Config level1(machine, side);
        return level1.is_bare() && CacheBank::offers(level1.cache.style.replacement.name);
    };
    return !machine.has("engine.plain") && !machine.has("l2.sets") &&
           machine.numbers("scratchpad.ranges").empty() && is_bare(Side::Fetch) &&
           is_bare(Side::Data);
}

std::size_t BankedSystems::add(const Settings& machine, const Timeline& timeline) {
    const Lane icache = lane_for(&timeline, CacheConfig::of(machine, "icache"));
    const Lane dcache = lane_for(nullptr, CacheConfig::of(machine, "dcache"));
    WriteBackWaits& waits =
        pairings_.get({icache.bank, dcache.bank}, Pairing{icache.bank, dcache.bank, {}}).waits;
    const BusConfig bus(machine);
    const u32 penalty = bus.penalty_of(Side::Data);
    machines_.push_back({icache, dcache, &waits,
                         waits.add_machine(icache.cache, dcache.cache, penalty),
                         bus.penalty_of(Side::Fetch), penalty});
    return machines_.size() - 1;
}

// Only the last bank of a style can have room, so an equal cache is found before a free lane.
BankedSystems::Lane BankedSystems::lane_for(const Timeline* timeline, const CacheConfig& cache) {
    for (std::size_t index = 0;; ++index) {
        if (index == banks_.size()) {
            banks_.push_back({timeline, cache.style, {}, {}, {}});
        }
        Bank& bank = banks_[index];
        const auto lane = static_cast<u32>(std::ranges::find(bank.geometries, cache.geometry) -
                                           bank.geometries.begin());
        if (bank.timeline == timeline && bank.style == cache.style && lane < kBankCaches) {
            if (lane == bank.geometries.size()) {
                bank.geometries.push_back(cache.geometry);
            }
            return {&bank, lane};
        }
    }
}

void BankedSystems::advance(const Batch& batch, bool measured) {
    for (Bank& bank : banks_) {
        const bool is_data = bank.timeline == nullptr;
        if (!bank.caches) {
            const Traffic traffic = is_data ? Traffic::ReadsAndWrites : Traffic::Reads;
            bank.caches = CacheBank::make(bank.style, bank.geometries, traffic, window_bytes_);
        }
        const u64 before = bank.caches->missed_everywhere();
        bank.misses = bank.caches->run(is_data ? batch.data : bank.timeline->fetches(), measured);
        bank.missed_everywhere = bank.caches->missed_everywhere() != before;
    }
    for (const auto& pairing : pairings_) {
        if (measured) {
            pairing->waits.advance(*pairing->icaches->timeline, pairing->icaches->misses,
                                   batch.data, pairing->dcaches->misses);
        }
    }
}

void BankedSystems::drain() {
    for (const auto& pairing : pairings_) {
        pairing->waits.drain();
    }
}

// A line's first access misses in every cache.
bool BankedSystems::may_have_new_line(const Timeline* timeline) const {
    const auto bank = std::ranges::find(banks_, timeline, &Bank::timeline);
    return bank == banks_.end() || bank->missed_everywhere;
}

void BankedSystems::report(std::size_t machine, Counts& counts) const {
    const auto& [icache, dcache, waits, number, fetch_penalty, data_penalty] = machines_[machine];
    const u64 fetch_misses = icache.bank->caches->misses(icache.cache);
    const u64 data_misses = dcache.bank->caches->misses(dcache.cache);
    const u64 writebacks = dcache.bank->caches->writebacks(dcache.cache);
    const u64 data_line = dcache.bank->style.line_bytes;
    counts.insert({{"icache_misses", fetch_misses},
                   {"dcache_misses", data_misses},
                   {"writebacks", writebacks},
                   {"stall_icache", fetch_misses * fetch_penalty},
                   {"stall_dcache", (data_misses * data_penalty) + waits->wait_cycles(number)},
                   {"memory_read_bytes",
                    (fetch_misses * icache.bank->style.line_bytes) + (data_misses * data_line)},
                   {"memory_write_bytes", writebacks * data_line}});
    for (const char* absent :
         {"victim_hits", "prefetches", "icache_prefetches", "useful_prefetches", "l2_accesses",
          "l2_misses", "l2_writes", "scratchpad_accesses"}) {
        counts[absent] = 0;
    }
}

} // namespace pkbench::timing
