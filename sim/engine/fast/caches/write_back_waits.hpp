// memory/bus.hpp's rule, for groups with no L2. There the only wait is for a write-back, which
// follows the fill that caused it and holds the bus for a miss penalty while the core runs on. The
// next miss of either cache waits for whatever is left of that time.
#pragma once

#include <array>
#include <vector>

#include "fast/caches/cache_group.hpp"
#include "trace/timeline.hpp"

namespace pkbench::timing {

// Serves every pairing of a cache in one group of I-caches with a cache in one group of D-caches.
class WriteBackWaits {
public:
    // Returns the number by which wait_cycles() knows this machine.
    u32 add_machine(u32 icache, u32 dcache, u32 penalty);

    // Takes the misses among the timeline's last fetches, and among that batch's data, as a
    // CacheGroup gives them.
    void advance(const Timeline& timeline, std::span<const Miss> fetch_misses,
                 std::span<const Miss> data_misses);
    // Ends a measurement: no later miss waits for an earlier write-back.
    void drain();

    [[nodiscard]] u64 wait_cycles(u32 machine) const;

private:
    // One value for each cache of a group.
    struct alignas(32) PerCache {
        std::array<i32, kGroupCaches> of;
    };
    // Cycles from a write-back until each cache's next miss: very many if none is known.
    struct Writeback {
        PerCache until_fetch_miss;
        PerCache until_data_miss; // -1 for a cache that wrote nothing back
    };
    // A write-back so recent that a miss in a later batch may still wait for it.
    struct Recent {
        Writeback writeback;
        u32 age;
    };
    // The waits of all the D-caches at one penalty, each paired with `icache`, or with the I-cache
    // of its own number.
    struct Tally {
        static constexpr u32 kSameNumber = kGroupCaches;
        u32 icache;
        u32 penalty;
        std::array<u64, kGroupCaches> cycles{};
    };
    struct Place {
        std::size_t tally;
        u32 dcache;
    };

    void count(std::span<const Writeback> writebacks);

    std::vector<Tally> tallies_;
    std::vector<Place> places_;
    u32 longest_penalty_ = 0;
    std::vector<Writeback> settled_;
    std::vector<Recent> recent_;
};

} // namespace pkbench::timing
