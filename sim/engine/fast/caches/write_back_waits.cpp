#include "fast/caches/write_back_waits.hpp"

#include <algorithm>

#include "base/host_cpu.hpp"
#include "fast/caches/lanes.hpp"

namespace pkbench::timing {
namespace {

constexpr i32 kNever = 1 << 28;

[[gnu::always_inline]] inline Lanes least(Lanes a, Lanes b) { return a < b ? a : b; }

// Takes -1 for the greatest value.
[[gnu::always_inline]] inline Lanes least_unsigned(Lanes a, Lanes b) {
    using Unsigned = u32 __attribute__((vector_size(sizeof(Lanes))));
    const auto x = __builtin_convertvector(a, Unsigned);
    const auto y = __builtin_convertvector(b, Unsigned);
    return __builtin_convertvector(x < y ? x : y, Lanes);
}

// Moves the next miss of each cache in `mask` back to `time`.
[[gnu::always_inline]] inline Lanes missed_at(Lanes next, u32 time, u32 mask) {
    return least_unsigned(next, static_cast<i32>(time) | load(kLeftOut[mask]));
}

} // namespace

u32 WriteBackWaits::add_machine(u32 icache, u32 dcache, u32 penalty) {
    const u32 pairing = icache == dcache ? Tally::kSameNumber : icache;
    const auto found = std::ranges::find_if(tallies_, [&](const Tally& tally) {
        return tally.icache == pairing && tally.penalty == penalty;
    });
    places_.push_back({static_cast<std::size_t>(found - tallies_.begin()), dcache});
    if (found == tallies_.end()) {
        tallies_.push_back({pairing, penalty});
    }
    longest_penalty_ = std::max(longest_penalty_, penalty);
    return static_cast<u32>(places_.size() - 1);
}

u64 WriteBackWaits::wait_cycles(u32 machine) const {
    return tallies_[places_[machine].tally].cycles[places_[machine].dcache];
}

PKBENCH_FOR_EACH_CPU void WriteBackWaits::count(std::span<const Writeback> writebacks) {
    for (Tally& tally : tallies_) {
        const Lanes penalty = Lanes{} + static_cast<i32>(tally.penalty);
        Lanes sum{};
        const auto add = [&](const Writeback& each,
                             const Lanes& until_fetch_miss) __attribute__((always_inline)) {
            sum += penalty -
                   least_unsigned(least(until_fetch_miss, load(each.until_data_miss.of)), penalty);
        };
        if (tally.icache == Tally::kSameNumber) {
            for (const Writeback& each : writebacks) {
                add(each, load(each.until_fetch_miss.of));
            }
        } else {
            for (const Writeback& each : writebacks) {
                add(each, Lanes{} + each.until_fetch_miss.of[tally.icache]);
            }
        }
        for (u32 lane = 0; lane < kGroupCaches; ++lane) {
            tally.cycles[lane] += static_cast<u32>(sum[lane]);
        }
    }
}

PKBENCH_FOR_EACH_CPU void WriteBackWaits::advance(const Timeline& timeline,
                                                  std::span<const Miss> fetch_misses,
                                                  std::span<const Miss> data_misses) {
    settled_.resize(std::max(settled_.size(), recent_.size() + data_misses.size()));
    const std::size_t carried = recent_.size();
    const u32 cycles = timeline.batch_cycles();
    const u32 longest_penalty = longest_penalty_;
    Writeback* end = settled_.data();

    // Going back in time, the next miss of each cache is the last one seen.
    Lanes next_fetch = Lanes{} + kNever;
    Lanes next_data = next_fetch;
    const Miss* fetch = fetch_misses.data() + fetch_misses.size() - 1;
    const auto rewind_fetch = [&]() __attribute__((always_inline)) {
        next_fetch = missed_at(next_fetch, Timeline::cycle_of_fetch(fetch->access), fetch->missed);
        --fetch;
    };
    for (auto miss = data_misses.rbegin(); miss != data_misses.rend(); ++miss) {
        const u32 time = timeline.cycle_of_data(miss->access);
        if (miss->wrote_back != 0) {
            while (Timeline::cycle_of_fetch(fetch->access) > time) {
                rewind_fetch();
            }
            store(end->until_fetch_miss.of, next_fetch - static_cast<i32>(time));
            store(end->until_data_miss.of,
                  (next_data - static_cast<i32>(time)) | load(kLeftOut[miss->wrote_back]));
            if (cycles - time < longest_penalty) [[unlikely]] {
                recent_.push_back({*end, cycles - time});
            } else {
                ++end;
            }
        }
        next_data = missed_at(next_data, time, miss->missed);
    }

    while (carried != 0 && fetch >= fetch_misses.data()) {
        rewind_fetch();
    }
    for (Recent& recent : std::span(recent_).first(carried)) {
        auto& [until_fetch_miss, until_data_miss] = recent.writeback;
        const auto age = static_cast<i32>(recent.age);
        store(until_fetch_miss.of, least(load(until_fetch_miss.of), next_fetch + age));
        store(until_data_miss.of, least(load(until_data_miss.of), next_data + age));
        recent.age += cycles;
        if (recent.age >= longest_penalty) {
            *end++ = recent.writeback;
        }
    }
    std::erase_if(recent_, [&](const Recent& recent) { return recent.age >= longest_penalty; });
    count({settled_.data(), end});
}

void WriteBackWaits::drain() {
    for (const Recent& recent : recent_) {
        count({&recent.writeback, 1});
    }
    recent_.clear();
}

} // namespace pkbench::timing
