// Misses in equal intervals of instructions. When the intervals run out, neighbours are joined, so
// a run of any length takes the same memory.
#pragma once

#include "observers/profiler/profile.hpp"

namespace pkbench::profile {

class History {
public:
    // The interval of the instruction that had this many measured before it.
    Interval& at(u64 instruction) {
        while (instruction >> shift_ >= kIntervals) {
            join();
        }
        return intervals_[instruction >> shift_];
    }

    void write(Profile& profile, u64 instructions) {
        if (instructions != 0) {
            Interval* last = &at(instructions - 1);
            profile.intervals.assign(intervals_.data(), last + 1);
        }
        profile.interval_instructions = u64{1} << shift_;
    }

private:
    static constexpr std::size_t kIntervals = 512;

    void join() {
        for (std::size_t index = 0; index < kIntervals; ++index) {
            const Interval half = std::exchange(intervals_[index], {});
            intervals_[index / 2].icache_misses += half.icache_misses;
            intervals_[index / 2].dcache_misses += half.dcache_misses;
        }
        ++shift_;
    }

    std::array<Interval, kIntervals> intervals_{};
    u32 shift_ = 0;
};

} // namespace pkbench::profile
