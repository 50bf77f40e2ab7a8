// A bimodal predictor with a branch target buffer.
#pragma once

#include <algorithm>
#include <vector>

#include "timing/config.hpp"
#include "trace.hpp"

namespace pkbench::timing {

struct Prediction {
    bool redirect = false; // fetching went the wrong way
    u32 wrong_target = 0;  // where it jumped to in error, or 0 if it ran straight on
};

class Predictor {
public:
    explicit Predictor(const CoreConfig& config)
        : counters_(config.counters), btb_(config.btb_entries), ways_(config.btb_ways),
          counter_mask_(config.counters - 1), set_mask_((config.btb_entries / ways_) - 1) {}

    // Predicts the exit's branch, then learns that it went to `target` if taken.
    Prediction resolve(const Exit& exit, u32 target) {
        if (exit.flow == Flow::Sequential) {
            return {};
        }
        if (!exit.predictable) {
            return {.redirect = exit.taken};
        }
        u8& counter = counters_[(exit.branch >> 2) & counter_mask_];
        Entry* entry = find(exit.branch);
        const bool jumps = entry != nullptr && (!exit.conditional || counter >= 2);
        const bool redirect = jumps != exit.taken || (jumps && entry->target != target);
        const Prediction prediction{redirect, redirect && jumps ? entry->target : 0};
        if (exit.conditional) {
            counter = kNextCounter[exit.taken ? 1 : 0][counter];
        }
        if (exit.taken) {
            *(entry != nullptr ? entry : least_recent(exit.branch)) = {exit.branch, target,
                                                                       ++clock_};
        }
        return prediction;
    }

private:
    struct Entry {
        u32 branch = 1; // no instruction is at an odd address
        u32 target = 0;
        u64 last_taken = 0;
    };
    static constexpr std::array<std::array<u8, 4>, 2> kNextCounter{{{0, 0, 1, 2}, {1, 2, 3, 3}}};

    std::span<Entry> set_of(u32 branch) {
        return {&btb_[std::size_t{(branch >> 2) & set_mask_} * ways_], ways_};
    }

    Entry* find(u32 branch) {
        for (Entry& entry : set_of(branch)) {
            if (entry.branch == branch) {
                return &entry;
            }
        }
        return nullptr;
    }

    Entry* least_recent(u32 branch) {
        return &*std::ranges::min_element(set_of(branch), {}, &Entry::last_taken);
    }

    std::vector<u8> counters_;
    std::vector<Entry> btb_;
    u32 ways_;
    u32 counter_mask_;
    u32 set_mask_;
    u64 clock_ = 0;
};

} // namespace pkbench::timing
