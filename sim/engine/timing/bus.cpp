#include "timing/bus.hpp"

#include <algorithm>
#include <cstring>

#include "base/host_cpu.hpp"

namespace pkbench::timing {
namespace {

using Lanes = i32 __attribute__((vector_size(kBankCaches * sizeof(i32))));

constexpr i32 kNever = 1 << 28;
constexpr Lanes kLaneBits{1, 2, 4, 8, 16, 32, 64, 128};

} // namespace

u32 Bus::add_machine(u32 icache, u32 dcache, u32 penalty) {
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

u64 Bus::wait_cycles(u32 machine) const {
    return tallies_[places_[machine].tally].cycles[places_[machine].dcache];
}

void Bus::advance(std::span<const TimedMiss> fetches, std::span<const TimedMiss> data, Time now) {
    fetches_.insert(fetches_.end(), fetches.begin(), fetches.end());
    data_.insert(data_.end(), data.begin(), data.end());
    settle(now, longest_penalty_);
}

PKBENCH_FOR_EACH_CPU void Bus::settle(Time now, u32 age) {
    const auto when = [&](const TimedMiss& miss) { return static_cast<i32>(miss.time - now); };
    const auto is_old = [&](const TimedMiss& miss) { return when(miss) <= -static_cast<i32>(age); };
    writebacks_.resize(std::max(writebacks_.size(), data_.size()));

    // Going back in time, the next miss of each cache is the last one seen.
    Lanes next_fetch = Lanes{} + kNever;
    Lanes next_data = next_fetch;
    auto fetch = fetches_.rbegin();
    Writeback* end = writebacks_.data();
    for (auto miss = data_.rbegin(); miss != data_.rend(); ++miss) {
        const i32 time = when(*miss);
        if (miss->wrote_back != 0 && is_old(*miss)) {
            for (; fetch != fetches_.rend() && when(*fetch) > time; ++fetch) {
                next_fetch = (kLaneBits & fetch->missed) != 0 ? Lanes{} + when(*fetch) : next_fetch;
            }
            const Lanes until_fetch = next_fetch - time;
            const Lanes until_data =
                (kLaneBits & miss->wrote_back) != 0 ? next_data - time : Lanes{} - 1;
            std::memcpy(&end->until_fetch_miss, &until_fetch, sizeof(Lanes));
            std::memcpy(&end->until_data_miss, &until_data, sizeof(Lanes));
            ++end;
        }
        next_data = (kLaneBits & miss->missed) != 0 ? Lanes{} + time : next_data;
    }

    for (Tally& tally : tallies_) {
        Lanes sum{};
        for (const Writeback* each = writebacks_.data(); each != end; ++each) {
            Lanes until_fetch;
            Lanes until_data;
            std::memcpy(&until_fetch, &each->until_fetch_miss, sizeof(Lanes));
            std::memcpy(&until_data, &each->until_data_miss, sizeof(Lanes));
            if (tally.icache != Tally::kSameNumber) {
                until_fetch = Lanes{} + each->until_fetch_miss.of[tally.icache];
            }
            const Lanes gap = until_fetch < until_data ? until_fetch : until_data;
            const Lanes wait = static_cast<i32>(tally.penalty) - gap;
            sum += gap >= 0 && wait > 0 ? wait : Lanes{};
        }
        for (u32 lane = 0; lane < kBankCaches; ++lane) {
            tally.cycles[lane] += static_cast<u32>(sum[lane]);
        }
    }
    fetches_.erase(fetches_.begin(), std::ranges::partition_point(fetches_, is_old));
    data_.erase(data_.begin(), std::ranges::partition_point(data_, is_old));
}

} // namespace pkbench::timing
