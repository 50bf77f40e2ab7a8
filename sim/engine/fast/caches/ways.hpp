// Which line is in each way of each set of a group's caches.
#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <utility>
#include <vector>

#include "fast/caches/cache_group.hpp"

namespace pkbench::timing {

class Ways {
public:
    struct Way {
        u32 line;
        Way* next; // the ways of a set form a ring
    };

    // Lines are numbered by offset. `none` is past them all, and is what an empty way holds.
    Ways(std::span<const Geometry> caches, u32 none) : none_(none) {
        for (std::size_t index = 0; index < caches.size(); ++index) {
            const auto [sets, count] = caches[index];
            Cache& cache = caches_[index];
            cache.ways.resize(std::size_t{sets} * count);
            for (std::size_t way = 0; way < cache.ways.size(); ++way) {
                cache.ways[way] = {none,
                                   &cache.ways[way + 1 - ((way + 1) % count == 0 ? count : 0)]};
            }
            for (std::size_t set = 0; set < sets; ++set) {
                cache.cursors.push_back(&cache.ways[set * count]);
            }
            cache.set_mask = sets - 1;
            cache.count = count;
        }
    }

    std::span<Way> set_of(u32 cache, u32 line) {
        Cache& each = caches_[cache];
        return {&each.ways[std::size_t{line & each.set_mask} * each.count], each.count};
    }

    // Puts the line in the set's next way, round-robin, and returns the line that was there.
    u32 replace_in_turn(u32 cache, u32 line) {
        Way*& way = cursor_of(cache, line);
        return std::exchange(std::exchange(way, way->next)->line, line);
    }

    bool fill_if_room(u32 cache, u32 line) {
        return cursor_of(cache, line)->line == none_ && replace_in_turn(cache, line) == none_;
    }

private:
    struct alignas(64) Cache {
        std::vector<Way> ways;
        std::vector<Way*> cursors;
        u32 set_mask = 0;
        u32 count = 0;
    };

    Way*& cursor_of(u32 cache, u32 line) {
        Cache& each = caches_[cache];
        return each.cursors[line & each.set_mask];
    }

    std::array<Cache, kGroupCaches> caches_;
    u32 none_;
};

} // namespace pkbench::timing
