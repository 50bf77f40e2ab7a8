// Which lines a flash cache holds. It knows nothing of time, so it serves any number of machines.
#pragma once

#include <random>
#include <vector>

#include "base/lazy_array.hpp"
#include "base/settings.hpp"

namespace pkbench::timing {

struct FlashCacheConfig {
    enum class Policy : u8 { Lru, Fifo, Random };
    u32 sets = 0; // 0 for no cache
    u32 ways = 0;
    u32 line_bytes = 0;
    Policy policy = Policy::Lru;

    // `name` is flash.cache or flash.data_cache.
    static FlashCacheConfig of(const Settings& machine, const std::string& name);
    auto operator<=>(const FlashCacheConfig&) const = default;
};

class FlashCache {
public:
    explicit FlashCache(const FlashCacheConfig& config);

    // Returns whether the line was held. It is from now on.
    bool touch(u32 line);
    // Touches `count` lines, and returns a bit for each that was absent. Calls that give the same
    // `run` must give the same lines.
    u64 touch_run(u32 run, u32 first, u32 count) {
        if (run < runs_.size() && runs_[run].held_at == fills_) {
            note(run);
            return 0;
        }
        return touch_each(run, first, count);
    }
    void forget_runs();

private:
    // A set is a ring of slots, from the next to be replaced to the newest.
    struct Slot {
        u32 line;
        u32 older;
        u32 newer;
    };
    struct Run {
        u64 held_at = 0;    // the count of fills when all its lines were last seen to be held
        u64 touched_at = 0; // 0 unless it is among `waiting_`
        u32 first = 0;
        u32 count = 0;
    };

    // The order of hits matters only at the next miss, so it is put off until then.
    void note(u32 run) {
        if (runs_[run].touched_at == 0) {
            waiting_.push_back(run);
        }
        runs_[run].touched_at = ++clock_;
    }
    void catch_up();
    u64 touch_each(u32 run, u32 first, u32 count);
    bool touch_now(u32 line);
    void make_newest(u32 set, u32 slot);

    FlashCacheConfig config_;
    u32 line_mask_;
    LazyArray<u32> slot_of_; // one more than each line's slot, or 0
    std::vector<Slot> slots_;
    std::vector<u32> oldest_; // in each set
    std::vector<Run> runs_;
    std::vector<u32> waiting_;
    u64 fills_ = 1;
    u64 clock_ = 0;
    std::minstd_rand random_;
};

} // namespace pkbench::timing
