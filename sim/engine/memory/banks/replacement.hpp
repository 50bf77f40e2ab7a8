// The replacement policies that a hit does not disturb. Each serves a whole bank, and is asked
// which line a cache gives up for a new one.
#pragma once

#include <random>
#include <utility>

#include "memory/banks/ways.hpp"

namespace pkbench::timing {

class FifoBank {
public:
    FifoBank(std::span<const Geometry> caches, u32 none, u32 /*seed*/) : ways_(caches, none) {}

    u32 replace(u32 cache, u32 line) { return ways_.replace_in_turn(cache, line); }

private:
    Ways ways_;
};

// Empty ways fill first. Each cache has its own generator, so none depends on its neighbours.
class RandomBank {
public:
    RandomBank(std::span<const Geometry> caches, u32 none, u32 seed)
        : ways_(caches, none), none_(none), generators_(caches.size(), std::mt19937(seed)) {}

    u32 replace(u32 cache, u32 line) {
        if (ways_.fill_if_room(cache, line)) {
            return none_;
        }
        const std::span<Ways::Way> set = ways_.set_of(cache, line);
        return std::exchange(set[(u64{generators_[cache]()} * set.size()) >> 32].line, line);
    }

private:
    Ways ways_;
    u32 none_;
    std::vector<std::mt19937> generators_;
};

} // namespace pkbench::timing
