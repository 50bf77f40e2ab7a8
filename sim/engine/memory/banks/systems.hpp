// The fast path for machines that have two L1s and nothing more. It gives the counts of
// memory/system.hpp and memory/bus.hpp, eight caches at a time.
#pragma once

#include <deque>

#include "base/shared.hpp"
#include "memory/banks/write_back_waits.hpp"

namespace pkbench::timing {

class BankedSystems {
public:
    explicit BankedSystems(u64 window_bytes) : window_bytes_(window_bytes) {}

    static bool can_model(const Settings& machine);
    // Returns the number by which report() knows the machine. All come before the first batch.
    std::size_t add(const Settings& machine, const Timeline& timeline);

    // Follows the timelines.
    void advance(const Batch& batch, bool measured);
    void drain();

    // Whether the last batch's fetches on this timeline, or its data if that is null, may have
    // touched a line for the first time.
    [[nodiscard]] bool may_have_new_line(const Timeline* timeline) const;
    void report(std::size_t machine, Counts& counts) const;

private:
    struct Bank {
        const Timeline* timeline; // null for data, which is the same on every pipeline
        CacheStyle style;
        std::vector<Geometry> geometries;
        std::unique_ptr<CacheBank> caches;
        std::span<const Miss> misses; // in the last batch
        bool missed_everywhere = false;
    };
    struct Lane {
        const Bank* bank;
        u32 cache;
    };
    struct Pairing {
        const Bank* icaches;
        const Bank* dcaches;
        WriteBackWaits waits;
    };
    struct Machine {
        Lane icache;
        Lane dcache;
        const WriteBackWaits* waits;
        u32 number; // as `waits` knows it
        u32 fetch_penalty;
        u32 data_penalty;
    };

    Lane lane_for(const Timeline* timeline, const CacheConfig& cache);

    u64 window_bytes_;
    std::deque<Bank> banks_;
    Shared<std::pair<const Bank*, const Bank*>, Pairing> pairings_;
    std::vector<Machine> machines_;
};

} // namespace pkbench::timing
