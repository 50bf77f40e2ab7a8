// When memory answers, worked out a cycle at a time. It shares no code with the engine, whose
// memory system it is there to check. docs/rtl.md gives the rules.
#pragma once

#include <algorithm>
#include <deque>
#include <vector>

#include "exchange.hpp"

namespace pkbench::rtl {

// The tags of a write-back, write-allocate cache. Memory itself always has the current data.
class Cache {
public:
    struct Outcome {
        bool misses = false;
        bool writes_back = false;
    };

    explicit Cache(const CacheSettings& settings)
        : settings_(settings),
          sets_(settings.bytes == 0 ? 0 : settings.bytes / settings.line_bytes / settings.ways) {}

    [[nodiscard]] bool exists() const { return !sets_.empty(); }
    [[nodiscard]] u32 line_cycles() const { return settings_.line_cycles; }

    Outcome access(u32 address, bool writes) {
        const u32 number = address / settings_.line_bytes;
        std::vector<Line>& set = sets_[number % sets_.size()];
        const auto line = std::ranges::find(set, number, &Line::number);
        if (line != set.end()) {
            line->dirty = line->dirty || writes;
            if (settings_.is_lru != 0) {
                std::rotate(line, line + 1, set.end());
            }
            return {};
        }
        const bool is_full = set.size() == settings_.ways;
        const Outcome outcome{true, is_full && set.front().dirty};
        if (is_full) {
            set.erase(set.begin());
        }
        set.push_back({number, writes});
        return outcome;
    }

private:
    struct Line {
        u32 number;
        bool dirty;
    };

    CacheSettings settings_;
    std::vector<std::vector<Line>> sets_; // in each, the next to be evicted is first
};

// One of the core's two ports, which has at most one transfer under way.
struct Port {
    bool is_busy = false;
    bool awaits_bus = false;
    u32 cycles_left = 0; // before the cycle of the answer
    u32 address = 0;
    u32 word = 0;

    // Ends a cycle, and gives what the port drives in the next.
    Response advance() {
        if (is_busy && !awaits_bus && cycles_left-- == 0) {
            is_busy = false;
            return {true, true, word};
        }
        return {!is_busy, false, 0};
    }
};

// The bus behind the harness's caches, which moves one line at a time in the order asked.
class LineBus {
public:
    // `port` is null for a write-back, for which nothing waits.
    void ask(u32 cycles, Port* port) {
        queue_.push_back({cycles, port});
        if (port != nullptr) {
            port->awaits_bus = true;
        }
    }
    // Ends a cycle, before the ports do.
    void advance() {
        if (!queue_.empty() && --queue_.front().cycles_left == 0) {
            if (Port* port = queue_.front().port) {
                // The line is in the cache in the next cycle, which is then like a hit's first.
                port->awaits_bus = false;
                port->cycles_left = 1;
            }
            queue_.pop_front();
        }
    }
    void drop_write_backs() { queue_.clear(); }

private:
    struct Transfer {
        u32 cycles_left;
        Port* port;
    };
    std::deque<Transfer> queue_;
};

} // namespace pkbench::rtl
