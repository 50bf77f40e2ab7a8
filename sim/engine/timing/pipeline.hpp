// The scoreboard of a single-issue, in-order pipeline whose every memory access hits.
#pragma once

#include <compare>
#include <vector>

#include "timing/predictor.hpp"

namespace pkbench::timing {

// All that one block leaves to the next, in cycles from its end. Keep it canonical: states that
// behave alike should compare equal, since each is remembered apart.
struct PipelineState {
    std::array<u32, 16> ready{};

    auto operator<=>(const PipelineState&) const = default;
};

// An instruction takes one cycle and its stalls.
struct InstructionTiming {
    u32 issue = 0; // cycles from the start of the block; rises with each instruction
    u32 stall_core = 0;
    u32 stall_branch = 0;
};

// Times the exit's block, one instruction after another, and moves `state` past it.
std::vector<InstructionTiming> time_block(const Exit& exit, Prediction prediction,
                                          PipelineState& state, const CoreConfig& config);

} // namespace pkbench::timing
