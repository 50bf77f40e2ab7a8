// The replacement policies. Each serves a whole bank: it is told of every access to a line, and
// asked which line a cache gives up for a new one.
#pragma once

#include <algorithm>
#include <cstring>
#include <random>
#include <span>
#include <utility>
#include <vector>

#include "base/lazy_array.hpp"
#include "timing/cache_bank.hpp"

namespace pkbench::timing {

// Which line is in each way of each set. Lines are numbered by offset; `none` is past them all.
class Ways {
public:
    Ways() = default;
    Ways(Geometry geometry, u32 none)
        : lines_(std::size_t{geometry.sets} * geometry.ways, none), cursors_(geometry.sets),
          set_mask_(geometry.sets - 1), count_(geometry.ways) {}

    [[nodiscard]] u32 count() const { return count_; }
    std::span<u32> set_of(u32 line) {
        return {&lines_[std::size_t{line & set_mask_} * count_], count_};
    }
    u32& cursor_of(u32 line) { return cursors_[line & set_mask_]; }

private:
    std::vector<u32> lines_;
    std::vector<u32> cursors_;
    u32 set_mask_ = 0;
    u32 count_ = 0;
};

class Policy {
public:
    Policy(std::span<const Geometry> caches, u32 none) {
        std::ranges::transform(caches, ways_.begin(),
                               [&](Geometry each) { return Ways(each, none); });
    }

protected:
    std::array<Ways, kBankCaches> ways_;
};

class Fifo : Policy {
public:
    Fifo(std::span<const Geometry> caches, u32 none, u32 /*seed*/) : Policy(caches, none) {}

    u32 replace(u32 cache, u32 line) {
        Ways& ways = ways_[cache];
        u32& oldest = ways.cursor_of(line);
        const u32 way = oldest;
        oldest = way + 1 == ways.count() ? 0 : way + 1;
        return std::exchange(ways.set_of(line)[way], line);
    }
};

// Empty ways fill first. Each cache has its own generator, so none depends on its neighbours.
class Random : Policy {
public:
    Random(std::span<const Geometry> caches, u32 none, u32 seed)
        : Policy(caches, none), generators_(caches.size(), std::mt19937(seed)) {}

    u32 replace(u32 cache, u32 line) {
        Ways& ways = ways_[cache];
        u32& filled = ways.cursor_of(line);
        const u64 way =
            filled < ways.count() ? filled++ : (u64{generators_[cache]()} * ways.count()) >> 32;
        return std::exchange(ways.set_of(line)[way], line);
    }

private:
    std::vector<std::mt19937> generators_;
};

class Lru : Policy {
public:
    Lru(std::span<const Geometry> caches, u32 none, u32 /*seed*/)
        : Policy(caches, none), used_(u64{none} + 1) {}

    void touch(u32 line) { used_[line] = ++clock_; }

    u32 replace(u32 cache, u32 line) {
        const std::span<u32> set = ways_[cache].set_of(line);
        return std::exchange(
            *std::ranges::min_element(set, {}, [&](u32 held) { return used_[held]; }), line);
    }

private:
    LazyArray<u64> used_;
    u64 clock_ = 0;
};

} // namespace pkbench::timing
