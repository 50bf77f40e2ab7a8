// FIFO replacement for a whole group.
//
// Most misses are those of the smallest caches, which usually come first and have one set. Each of
// those keeps a log of its lines: its victim is a fixed distance back, and the log's length counts
// its misses.
#pragma once

#include "fast/caches/ways.hpp"

namespace pkbench::timing {

class FifoGroup {
public:
    FifoGroup(std::span<const Geometry> caches, u32 none, u32 /*seed*/) : ways_(caches, none) {
        for (u32 cache = 0; cache < logs_.size() && cache < caches.size(); ++cache) {
            if (const auto [sets, ways] = caches[cache]; sets == 1) {
                logs_[cache] = {std::vector(ways, none), -std::ptrdiff_t{ways}, ways};
            }
        }
    }

    // The hot state. It stays in registers only while no variable indexes it.
    struct Run {
        FifoGroup& group;
        std::array<u32*, 3> ends; // null for a cache with no log

        void touch(u32 /*line*/) {}

        [[gnu::always_inline]] u32 replace(u32 cache, u32 line, u64& count) {
            if (cache == 0 && ends[0] != nullptr) [[likely]] {
                return group.logs_[0].add(ends[0], line);
            }
            if (cache == 1 && ends[1] != nullptr) [[likely]] {
                return group.logs_[1].add(ends[1], line);
            }
            if (cache == 2 && ends[2] != nullptr) [[likely]] {
                return group.logs_[2].add(ends[2], line);
            }
            ++count;
            return group.ways_.replace_in_turn(cache, line);
        }

        [[gnu::always_inline]] void end(MissCounts& counts) {
            counts[0] += group.logs_[0].close(ends[0]);
            counts[1] += group.logs_[1].close(ends[1]);
            counts[2] += group.logs_[2].close(ends[2]);
        }
    };

    [[gnu::always_inline]] Run begin(std::span<const Access> accesses, u32 /*line_shift*/,
                                     const u16* /*held*/) {
        const std::size_t room = accesses.size();
        return {*this, {logs_[0].open(room), logs_[1].open(room), logs_[2].open(room)}};
    }

    void prefetch(u32 /*line*/) const {}

private:
    struct Log {
        std::vector<u32> lines;
        std::ptrdiff_t to_victim = 0; // minus the ways
        std::size_t length = 0;

        // Makes room for more lines, and returns where they go.
        u32* open(std::size_t room) {
            const auto ways = static_cast<std::size_t>(-to_victim);
            if (ways == 0) {
                return nullptr;
            }
            if (length > 2 * ways) {
                std::copy_n(&lines[length - ways], ways, lines.begin());
                length = ways;
            }
            lines.resize(std::max(lines.size(), length + room));
            return lines.data() + length;
        }

        [[gnu::always_inline]] u32 add(u32*& end, u32 line) const {
            const u32 victim = end[to_victim];
            *end++ = line;
            return victim;
        }

        // Returns how many lines were added.
        u64 close(const u32* end) {
            const auto now = static_cast<std::size_t>(end - lines.data());
            return now - std::exchange(length, now);
        }
    };

    Ways ways_;
    std::array<Log, 3> logs_;
};

} // namespace pkbench::timing
