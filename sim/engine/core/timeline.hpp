// Lays a batch out in time on a core whose every access hits, and lists its fetches.
#pragma once

#include "base/lazy_array.hpp"
#include "core/steps.hpp"

namespace pkbench::timing {

// Times wrap round; only their differences mean anything.
using Time = u32;

class Timeline {
public:
    Timeline(const CoreConfig& config, u32 line_bytes, u64 window_bytes);

    void advance(const Batch& batch);
    // Must come before the blocks that it has seen are destroyed.
    void forget_code();

    [[nodiscard]] Time now() const { return now_; }
    [[nodiscard]] u64 instructions() const { return instructions_; }
    [[nodiscard]] Counters totals() const { return steps_.totals(); }

    // Of the last batch.
    [[nodiscard]] std::span<const Access> fetches() const {
        return {fetches_.data(), fetch_count_};
    }
    [[nodiscard]] const Step& step(u32 visit) const { return *visited_[visit]; }
    [[nodiscard]] u32 batch_cycles() const { return now_ - batch_start_; }
    static u32 cycle_of_fetch(Access fetch) { return fetch.tag; }
    [[nodiscard]] u32 cycle_of_data(Access data) const {
        return starts_[data.visit()] + step(data.visit()).timings[data.index()].issue;
    }
    [[nodiscard]] Time time_of_fetch(Access fetch) const {
        return batch_start_ + cycle_of_fetch(fetch);
    }
    [[nodiscard]] Time time_of_data(Access data) const {
        return batch_start_ + cycle_of_data(data);
    }

private:
    Predictor predictor_;
    Steps steps_;
    u32 state_ = 0;
    Time now_ = 0;
    u64 instructions_ = 0;

    Time batch_start_ = 0;
    std::array<u32, kBatchVisits> starts_{};
    std::array<const Step*, kBatchVisits> visited_{};
    LazyArray<Access> fetches_;
    std::size_t fetch_count_ = 0;
};

} // namespace pkbench::timing
