#include "core/xscale/timeline.hpp"

#include <algorithm>
#include <cstring>

#include "base/host_cpu.hpp"

namespace pkbench::timing {
namespace {

// More steps than this are worked out afresh, which bounds their memory at about 400 MB.
constexpr std::size_t kMaxSteps = 1U << 21;

// A chunk of accesses, each as one little-endian word with its tag on top.
using Chunk = u64 __attribute__((vector_size(Step::kChunk * sizeof(Access))));

[[gnu::always_inline]] inline void copy_chunk(Access* to, const Access* from, u32 delay) {
    Chunk chunk;
    std::memcpy(&chunk, from, sizeof chunk);
    chunk += u64{delay} << 32;
    std::memcpy(to, &chunk, sizeof chunk);
}

} // namespace

Timeline::Timeline(const CoreConfig& config, u32 line_bytes, u64 window_bytes)
    : predictor_(config.predictor), steps_(config, line_bytes, window_bytes),
      fetches_(std::size_t{kBatchVisits} * Step::kMaxTouches) {}

PKBENCH_FOR_EACH_CPU void Timeline::advance(const Batch& batch, bool measured) {
    if (steps_.size() > kMaxSteps) {
        forget_code();
    }
    predictor_.add_exits(batch.exits);
    const std::span<const Visit> visits = batch.visits;
    Access* fetch = fetches_.data();
    u32 state = state_;
    u32 elapsed = 0;
    const u64 weight = measured ? 1 : 0;
    for (std::size_t index = 0; index < visits.size(); ++index) {
        const Visit visit = visits[index];
        const Steps::Entry& entry =
            steps_.find(visit.exit, batch, predictor_.resolve(visit), state);
        state = entry.next_state;
        entry.step->visits += weight;
        visited_[index] = entry.step;
        starts_[index] = elapsed;

        // Copying whole chunks spares the host a loop of unpredictable length.
        const u32 count = entry.touch_count;
        copy_chunk(fetch, entry.touches.data(), elapsed);
        for (u32 done = Step::kChunk; done < count; done += Step::kChunk) [[unlikely]] {
            copy_chunk(fetch + done, &entry.step->touches[done], elapsed);
        }
        fetch += count;
        elapsed += entry.cycles;
    }
    fetch_count_ = static_cast<std::size_t>(fetch - fetches_.data());
    state_ = state;
    batch_cycles_ = elapsed;
    skipped_.loads += batch.skipped.loads * weight;
    skipped_.stores += batch.skipped.stores * weight;
    skipped_.multiplies += batch.skipped.multiplies * weight;
}

Counts Timeline::counts() const {
    PipelineTotals totals = steps_.totals();
    totals.mix.add(skipped_);
    Counts counts = totals.mix.counts();
    counts.insert({{"mispredicts", totals.mispredicts},
                   {"stall_core", totals.stall_core},
                   {"stall_branch", totals.stall_branch},
                   {"icache_accesses", totals.fetches}});
    return counts;
}

void Timeline::forget_code() {
    predictor_.forget_exits();
    steps_.forget(state_);
    state_ = 0;
}

} // namespace pkbench::timing
