// Random choices that depend on the seed alone.
#pragma once

#include <initializer_list>
#include <random>

#include "base/integers.hpp"

namespace pkbench::fuzz {

class Dice {
public:
    explicit Dice(u32 seed) : generator_(seed) {}

    u32 word() { return static_cast<u32>(generator_()); }
    u32 below(std::size_t count) { return static_cast<u32>(word() % count); }
    bool one_in(u32 count) { return below(count) == 0; }
    u32 pick(std::initializer_list<u32> values) { return values.begin()[below(values.size())]; }

    // A value at which sums wrap or ranges end.
    u32 edge() {
        const u32 near = pick({0, 0x1000, 0x10000, 0x1000000, 0x80000000, 0xc0000000, 0xff000000,
                               0xffff0000, 0xffff1000, word()});
        return near + pick({0, 0, 1, 4, ~0U, ~3U, ~63U, ~4095U});
    }

private:
    std::mt19937 generator_;
};

} // namespace pkbench::fuzz
