// The victim caches of a group.
#pragma once

#include <utility>

#include "fast/caches/cache_group.hpp"

namespace pkbench::timing {

class Victims {
public:
    // `none` is what an empty way holds.
    Victims(const GroupShape& shape, u32 none) : none_(none) {
        for (std::size_t cache = 0; cache < shape.caches.size(); ++cache) {
            lines_[cache].assign(shape.caches[cache].victim_lines, none);
        }
    }

    // Takes in what a cache evicted to make room for `wanted`. Returns the line that leaves, which
    // is `wanted` if this held it, and otherwise the oldest.
    u32 exchange(u32 cache, u32 wanted, u32 evicted) {
        if (evicted == none_) [[unlikely]] {
            return none_;
        }
        for (u32& line : lines_[cache]) {
            std::swap(line, evicted);
            if (evicted == wanted) {
                break;
            }
        }
        return evicted;
    }

private:
    u32 none_;
    std::array<std::vector<u32>, kGroupCaches> lines_; // newest first
};

} // namespace pkbench::timing
