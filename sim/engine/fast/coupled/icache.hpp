// The contents of one I-cache that replaces by FIFO or by LRU, and has nothing else.
#pragma once

#include <algorithm>
#include <utility>

#include "base/lazy_array.hpp"
#include "memory/cache_config.hpp"

namespace pkbench::timing {

class BareICache {
public:
    // An LRU cache searches a set's ways at each miss.
    static constexpr u32 kMaxLruWays = 64;

    BareICache(const CacheConfig& config, u64 window_bytes)
        : is_lru_(config.style.replacement.name == "lru" && config.geometry.ways > 1),
          set_mask_(config.geometry.sets - 1), ways_(config.geometry.ways),
          slots_((window_bytes / config.style.line_bytes) + 1),
          lines_(config.lines(), static_cast<u32>(slots_.size() - 1)),
          oldest_(config.geometry.sets), used_(is_lru_ ? config.lines() : 0) {}

    [[nodiscard]] bool holds(u32 line) const { return slots_[line] != 0; }
    [[nodiscard]] bool sees_hits() const { return is_lru_; }
    void hit(u32 line) {
        if (is_lru_) {
            used_[slots_[line] - 1] = ++clock_;
        }
    }
    void fill(u32 line) {
        const u32 set = line & set_mask_;
        const u32 slot = (set * ways_) + (is_lru_ ? least_recent(set) : next_in_turn(set));
        slots_[std::exchange(lines_[slot], line)] = 0;
        slots_[line] = slot + 1;
        hit(line);
    }

private:
    u32 next_in_turn(u32 set) {
        return std::exchange(oldest_[set], oldest_[set] + 1 == ways_ ? 0 : oldest_[set] + 1);
    }
    // With each way's number below its time, the search needs no branch.
    [[nodiscard]] u32 least_recent(u32 set) const {
        u64 least = ~u64{0};
        for (u32 way = 0; way < ways_; ++way) {
            least = std::min(least, (used_[(set * ways_) + way] * kMaxLruWays) + way);
        }
        return least % kMaxLruWays;
    }

    bool is_lru_;
    u32 set_mask_;
    u32 ways_;
    LazyArray<u32> slots_;    // by line: one more than its slot, or 0
    std::vector<u32> lines_;  // by slot; an empty one has the last of `slots_`
    std::vector<u32> oldest_; // by set
    std::vector<u64> used_;   // by slot
    u64 clock_ = 0;
};

} // namespace pkbench::timing
