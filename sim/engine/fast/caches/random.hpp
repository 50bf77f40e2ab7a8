// Random replacement for a whole group.
#pragma once

#include <random>
#include <utility>

#include "fast/caches/ways.hpp"

namespace pkbench::timing {

// Empty ways fill first. Each cache has its own generator, so none depends on its neighbours.
class RandomGroup {
public:
    RandomGroup(std::span<const Geometry> caches, u32 none, u32 seed)
        : ways_(caches, none), none_(none), generators_(caches.size(), std::mt19937(seed)) {}

    RandomGroup& begin(std::span<const Access> /*accesses*/, u32 /*line_shift*/,
                       const u16* /*held*/) {
        return *this;
    }
    void prefetch(u32 /*line*/) const {}
    void touch(u32 /*line*/) {}

    u32 replace(u32 cache, u32 line, u64& count) {
        ++count;
        if (ways_.fill_if_room(cache, line)) {
            return none_;
        }
        const std::span<Ways::Way> set = ways_.set_of(cache, line);
        return std::exchange(set[(u64{generators_[cache]()} * set.size()) >> 32].line, line);
    }

    void end(MissCounts& /*counts*/) {}

private:
    Ways ways_;
    u32 none_;
    std::vector<std::mt19937> generators_;
};

} // namespace pkbench::timing
