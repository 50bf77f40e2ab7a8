#include "timing/timeline.hpp"

#include <algorithm>
#include <cstring>

#include "base/host_cpu.hpp"

namespace pkbench::timing {
namespace {

// More steps than this are worked out afresh, which bounds memory.
constexpr std::size_t kMaxSteps = 1U << 16;

// A chunk of accesses, each as one little-endian word with its tag on top.
using Chunk = u64 __attribute__((vector_size(Step::kChunk * sizeof(Access))));

} // namespace

Timeline::Timeline(const CoreConfig& config, u32 line_bytes, u64 window_bytes)
    : predictor_(config), steps_(config, line_bytes, window_bytes),
      fetches_(std::size_t{kBatchVisits} * Step::kMaxTouches) {}

PKBENCH_FOR_EACH_CPU void Timeline::advance(const Batch& batch) {
    if (steps_.size() > kMaxSteps) {
        forget_code();
    }
    predictor_.meet(batch.exits);
    const std::span<const Visit> visits = batch.visits;
    Access* fetch = fetches_.data();
    u32 state = state_;
    u32 elapsed = 0;
    u32 instructions = 0;
    for (std::size_t index = 0; index < visits.size(); ++index) {
        const Visit visit = visits[index];
        const Steps::Entry& entry =
            steps_.find(visit.exit, batch.exits, predictor_.resolve(visit), state);
        Step& step = *entry.step;
        state = entry.next_state;
        ++step.visits;
        visited_[index] = &step;
        starts_[index] = elapsed;

        // Copying whole chunks spares the host a loop of unpredictable length.
        u32 copied = 0;
        do {
            Chunk chunk;
            std::memcpy(&chunk, &step.touches[copied], sizeof chunk);
            chunk += u64{elapsed} << 33;
            std::memcpy(fetch + copied, &chunk, sizeof chunk);
            copied += Step::kChunk;
        } while (copied < step.touch_count);
        fetch += step.touch_count;
        elapsed += step.cycles;
        instructions += step.instructions;
    }
    fetch_count_ = static_cast<std::size_t>(fetch - fetches_.data());
    state_ = state;
    batch_start_ = now_;
    now_ += elapsed;
    instructions_ += instructions;
}

void Timeline::forget_code() {
    predictor_.forget_exits();
    steps_.forget(state_);
    state_ = 0;
}

} // namespace pkbench::timing
