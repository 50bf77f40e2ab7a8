// A single-issue, in-order pipeline whose every memory access hits. docs/timing.md gives its rules.
#pragma once

#include <array>
#include <compare>
#include <vector>

#include "core/xscale/config.hpp"
#include "core/xscale/micro_ops.hpp"

namespace pkbench::timing {

// Of the fetch queue's places, these are the latches of the fetch and decode stages. The rest,
// and at least one, hold what is decoded and waits to issue.
constexpr u32 kFrontEndLatches = 3;
constexpr u32 kMaxWaiting = 13;

// All that one block leaves to the next, in cycles from its end. It is canonical: a time too early
// to matter is raised to the same bound, since each different state is remembered apart.
struct PipelineState {
    std::array<i32, kScoreboardSize> ready{};
    std::array<i32, kScoreboardSize> ready_to_shift{};
    i32 retired = 0; // when the last micro-op finished, and with it all before it
    i32 multiplier_free = 0;
    i32 pair_loader_free = 0;
    i32 memory_held_from = 0; // an access waits at the end of the memory unit, which stands still
    i32 memory_held_until = 0;

    i32 predict = -2; // when the next instruction can be predicted, two stages before it issues
    // When each place in the queue before issue was last left, oldest first.
    std::array<i32, kMaxWaiting> place_free{-1};

    auto operator<=>(const PipelineState&) const = default;
};

// An instruction takes one cycle and its stalls.
struct InstructionTiming {
    u32 issue = 0; // cycles from the start of the block; rises with each instruction
    u32 stall_core = 0;
    u32 stall_branch = 0;
    u32 lead = 0; // of its fetch, as in RunAhead
};

struct WrongFetch {
    u32 address;
    u32 lead;
};

// What the predictor said of a branch on a wrong path.
struct Guess {
    u32 branch;
    bool conditional;
    u32 target;

    [[nodiscard]] bool still_holds(const Predictor& predictor) const {
        return predictor.target_of(branch, conditional) == target;
    }
};

struct BlockTiming {
    std::vector<InstructionTiming> instructions;
    std::vector<WrongFetch> wrong_path; // past the executed path, in order
    std::vector<Guess> guesses;         // which that path depends on
    bool flushes = false;
};

// Times the exit's block, one instruction after another, and moves `state` past it.
BlockTiming time_block(const Exit& exit, const Code& code, Prediction prediction,
                       const Predictor& predictor, PipelineState& state, const CoreConfig& config);

} // namespace pkbench::timing
