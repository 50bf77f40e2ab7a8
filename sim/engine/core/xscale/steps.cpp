#include "core/xscale/steps.hpp"

#include "base/window.hpp"

#include <algorithm>
#include <cassert>

namespace pkbench::timing {

void PipelineTotals::add(const Step& step) {
    for (u32 index = 0; index < step.instructions; ++index) {
        mix.add((*step.block)[index], step.visits);
        stall_core += step.timings[index].stall_core * step.visits;
        stall_branch += step.timings[index].stall_branch * step.visits;
    }
    mispredicts += step.mispredicted && step.block->back().branches() ? step.visits : 0;
    for (const Step::Source source : step.sources) {
        fetches += source.fetches * step.visits;
    }
}

Steps::Steps(const CoreConfig& config, u32 line_bytes, u64 window_bytes)
    : config_(config), line_bytes_(line_bytes), window_bytes_(window_bytes), recent_(kRecent) {
    number_of({});
}

void Steps::refill(Entry& entry, u64 key, const Batch& batch, u32 state) {
    Step& step = recall(key, batch, state);
    entry = {key, state, step.next_state, &step, step.cycles, step.touch_count, {}};
    std::copy_n(step.touches.begin(), Step::kChunk, entry.touches.begin());
}

Step& Steps::recall(u64 key, const Batch& batch, u32 state) {
    const auto [place, is_new] = steps_.try_emplace({key, state});
    Step& step = place->second;
    if (!is_new) {
        return step;
    }
    const Exit& exit = batch.exits[key >> 32];
    const Prediction prediction = unpack(static_cast<u32>(key));
    PipelineState pipeline = states_[state];
    const BlockTiming timed = time_block(exit, *batch.code, prediction, pipeline, config_);
    step.timings = timed.instructions;
    step.next_state = number_of(pipeline);
    step.block = exit.block;
    step.mispredicted = prediction.redirect;
    step.instructions = static_cast<u32>(exit.block->size());
    for (const InstructionTiming& timing : step.timings) {
        step.cycles += 1 + timing.stall_core + timing.stall_branch;
    }
    for (const Fetch& fetch : fetches_of(*exit.block, timed)) {
        const u32 line = window::offset(fetch.address) & ~(line_bytes_ - 1);
        if (line >= window_bytes_) {
            continue;
        }
        if (step.touches.empty() || step.touches.back().offset != line) {
            step.touches.push_back({line, fetch.time});
            step.sources.push_back({fetch.index, 0});
        }
        step.sources.back().fetches += fetch.starts ? 1 : 0;
    }
    assert(step.touches.size() + Step::kChunk < Step::kMaxTouches);
    step.touch_count = static_cast<u32>(step.touches.size());
    step.touches.resize(std::size_t{(step.touch_count / Step::kChunk) + 1} * Step::kChunk);
    return step;
}

u32 Steps::number_of(const PipelineState& state) {
    const auto [place, is_new] = state_numbers_.try_emplace(state, states_.size());
    if (is_new) {
        states_.push_back(state);
    }
    return place->second;
}

PipelineTotals Steps::totals() const {
    PipelineTotals totals = forgotten_;
    for (const auto& [key, step] : steps_) {
        totals.add(step);
    }
    return totals;
}

void Steps::forget(u32 state) {
    forgotten_ = totals();
    const PipelineState current = states_[state];
    std::ranges::fill(recent_, Entry{});
    steps_.clear();
    states_.clear();
    state_numbers_.clear();
    number_of(current);
}

} // namespace pkbench::timing
