// The replacement policies that a hit does not disturb. Each serves a whole bank, and is asked
// which line a cache gives up for a new one.
#pragma once

#include <random>
#include <utility>

#include "timing/ways.hpp"

namespace pkbench::timing {

class Fifo {
public:
    Fifo(std::span<const Geometry> caches, u32 none, u32 /*seed*/) : ways_(caches, none) {}

    u32 replace(u32 cache, u32 line) {
        Ways::Way*& oldest = ways_.cursor_of(cache, line);
        return std::exchange(std::exchange(oldest, oldest->next)->line, line);
    }

private:
    Ways ways_;
};

// Empty ways fill first. Each cache has its own generator, so none depends on its neighbours.
class Random {
public:
    Random(std::span<const Geometry> caches, u32 none, u32 seed)
        : ways_(caches, none), none_(none), generators_(caches.size(), std::mt19937(seed)) {}

    u32 replace(u32 cache, u32 line) {
        Ways::Way*& unused = ways_.cursor_of(cache, line);
        if (unused->line == none_) {
            return std::exchange(std::exchange(unused, unused->next)->line, line);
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
