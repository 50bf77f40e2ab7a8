// The last lines that an L1 evicted. A line leaves when it is asked for, or when it is the oldest.
#pragma once

#include <algorithm>
#include <optional>

#include "memory/cache.hpp"

namespace pkbench::timing {

class VictimCache {
public:
    explicit VictimCache(u32 capacity) : capacity_(capacity) {}

    [[nodiscard]] bool holds(u32 line) const { return find(line) != lines_.end(); }

    std::optional<Cache::Line> take(u32 line) {
        const auto found = find(line);
        if (found == lines_.end()) {
            return std::nullopt;
        }
        const Cache::Line taken = *found;
        lines_.erase(found);
        return taken;
    }

    // Returns the line that leaves: `line` itself if there is no victim cache, or an empty one.
    Cache::Line put(Cache::Line line) {
        if (capacity_ == 0) {
            return line;
        }
        Cache::Line leaves;
        if (lines_.size() == capacity_) {
            leaves = lines_.front();
            lines_.erase(lines_.begin());
        }
        lines_.push_back(line);
        return leaves;
    }

private:
    [[nodiscard]] std::vector<Cache::Line>::const_iterator find(u32 line) const {
        return std::ranges::find(lines_, line, &Cache::Line::number);
    }

    u32 capacity_;
    std::vector<Cache::Line> lines_; // oldest first
};

} // namespace pkbench::timing
