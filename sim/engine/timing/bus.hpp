// The memory bus, which moves one line at a time. A write-back follows the fill that caused it and
// holds the bus for a miss penalty while the core runs on. The next miss of either cache waits for
// whatever is left of that time.
#pragma once

#include <array>
#include <vector>

#include "timing/cache_bank.hpp"
#include "timing/timeline.hpp"

namespace pkbench::timing {

struct TimedMiss {
    Time time;
    u8 missed;
    u8 wrote_back;
};

// Serves every pairing of a cache in one bank of I-caches with a cache in one bank of D-caches.
class Bus {
public:
    // Returns the number by which wait_cycles() knows this machine.
    u32 add_machine(u32 icache, u32 dcache, u32 penalty);

    // Takes the misses up to `now`.
    void advance(std::span<const TimedMiss> fetches, std::span<const TimedMiss> data, Time now);
    // Ends a measurement at `now`: no later miss waits for an earlier write-back.
    void drain(Time now) { settle(now, 0); }

    [[nodiscard]] u64 wait_cycles(u32 machine) const;

private:
    // One value for each cache of a bank.
    struct alignas(32) PerCache {
        std::array<i32, kBankCaches> of;
    };
    struct Writeback {
        PerCache until_fetch_miss;
        PerCache until_data_miss; // never, for a cache that wrote nothing back
    };
    // The waits of all the D-caches at one penalty, each paired with `icache`, or with the I-cache
    // of its own number.
    struct Tally {
        static constexpr u32 kSameNumber = kBankCaches;
        u32 icache;
        u32 penalty;
        std::array<u64, kBankCaches> cycles{};
    };
    struct Place {
        std::size_t tally;
        u32 dcache;
    };

    // Counts the write-backs that are at least `age` cycles old.
    void settle(Time now, u32 age);

    std::vector<Tally> tallies_;
    std::vector<Place> places_;
    u32 longest_penalty_ = 0;
    std::vector<TimedMiss> fetches_;
    std::vector<TimedMiss> data_;
    std::vector<Writeback> writebacks_;
};

} // namespace pkbench::timing
