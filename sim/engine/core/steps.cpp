#include "core/steps.hpp"

#include "exec/memory.hpp"

#include <algorithm>

namespace pkbench::timing {
namespace {

u64 Counters::* class_of(const arm::Instruction& in) {
    if (in.loads() > 0) {
        return &Counters::mix_load;
    }
    if (in.stores() > 0) {
        return &Counters::mix_store;
    }
    if (in.multiplies()) {
        return &Counters::mix_multiply;
    }
    return in.branches() ? &Counters::mix_branch : &Counters::mix_alu;
}

} // namespace

Counters counters_of(const Step& step, u32 index) {
    const arm::Instruction& in = (*step.block)[index];
    Counters counters{.instructions = 1,
                      .loads = in.loads(),
                      .stores = in.stores(),
                      .multiplies = in.multiplies() ? 1U : 0,
                      .branches = in.branches() ? 1U : 0,
                      .mispredicts = in.branches() && step.mispredicted ? 1U : 0,
                      .stall_branch = step.timings[index].stall_branch,
                      .stall_core = step.timings[index].stall_core};
    counters.*class_of(in) = 1;
    return counters;
}

Steps::Steps(const CoreConfig& config, u32 line_bytes, u64 window_bytes)
    : config_(config), line_bytes_(line_bytes), window_bytes_(window_bytes), recent_(kRecent) {
    number_of({});
}

void Steps::refill(Entry& entry, u64 key, std::span<const Exit> exits, u32 state) {
    Step& step = recall(key, exits[key >> 32], prediction_of(static_cast<u32>(key)), state);
    entry = {key,
             state,
             step.next_state,
             &step,
             step.cycles,
             static_cast<u16>(step.instructions),
             static_cast<u16>(step.touch_count),
             {}};
    std::copy_n(step.touches.begin(), Step::kChunk, entry.touches.begin());
}

Step& Steps::recall(u64 key, const Exit& exit, Prediction prediction, u32 state) {
    const auto [place, is_new] = steps_.try_emplace({key, state});
    Step& step = place->second;
    if (!is_new) {
        return step;
    }
    PipelineState pipeline = states_[state];
    const BlockTiming timed = time_block(exit, prediction, pipeline, config_);
    step.timings = timed.instructions;
    step.next_state = number_of(pipeline);
    step.block = exit.block;
    step.mispredicted = prediction.redirect;
    step.instructions = static_cast<u32>(exit.block->size());
    for (const InstructionTiming& timing : step.timings) {
        step.cycles += 1 + timing.stall_core + timing.stall_branch;
    }
    for (const Fetch& fetch : fetches_of(*exit.block, timed)) {
        const u32 line = Memory::offset(fetch.address) & ~(line_bytes_ - 1);
        if (line < window_bytes_ && (step.touches.empty() || step.touches.back().offset != line)) {
            step.touches.push_back({line, fetch.time});
            step.touch_owners.push_back(fetch.index);
        }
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

Counters Steps::totals() const {
    Counters totals = forgotten_;
    for (const auto& [key, step] : steps_) {
        for (u32 index = 0; index < step.instructions; ++index) {
            const Counters once = counters_of(step, index);
            for (const auto& [name, field] : kCounterFields) {
                totals.*field += once.*field * step.visits;
            }
        }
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
