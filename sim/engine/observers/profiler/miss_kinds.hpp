// Tells what kind of miss each of an L1's references would be, by running a fully associative LRU
// cache of the same size beside it.
#pragma once

#include "fast/caches/cache_group.hpp"
#include "memory/stream.hpp"

namespace pkbench::profile {

enum class MissKind : u8 { Compulsory, Capacity, Conflict };

class MissKinds {
public:
    MissKinds(const timing::Stream& stream, u32 cache_lines, u64 window_bytes)
        : stream_(stream), flags_(stream.lines() + 1),
          reference_(timing::CacheGroup::make(lru(1U << stream.line_shift()),
                                              {.caches = {{{1, cache_lines}}}}, window_bytes)) {}

    // Runs the stream's last batch, and returns how many references missed in the LRU cache.
    std::size_t advance() {
        accesses_.clear();
        for (const timing::Reference each : stream_.references()) {
            if (each.place < timing::kBranch) {
                accesses_.push_back({each.line << stream_.line_shift(), each.place});
            }
        }
        kinds_.assign(accesses_.empty() ? 0 : accesses_.back().tag + 1, MissKind::Conflict);
        const std::span<const timing::Miss> misses = reference_->run(accesses_, false);
        for (const timing::Miss& miss : misses) {
            const Access access = miss.access;
            kinds_[access.tag] = mark(access, kSeen) ? MissKind::Compulsory : MissKind::Capacity;
        }
        return misses.size();
    }

    [[nodiscard]] MissKind at(timing::Place place) const { return kinds_[place]; }

    // Adds the access's line to the footprint, and returns whether it is new there.
    bool add_to_footprint(Access access) { return mark(access, kInFootprint); }

private:
    static constexpr u8 kSeen = 1;
    static constexpr u8 kInFootprint = 2;

    static timing::CacheStyle lru(u32 line_bytes) {
        timing::CacheStyle style;
        style.line_bytes = line_bytes;
        style.replacement.name = "lru";
        return style;
    }

    bool mark(Access access, u8 flag) {
        u8& flags = flags_[access.offset >> stream_.line_shift()];
        return (std::exchange(flags, flags | flag) & flag) == 0;
    }

    const timing::Stream& stream_;
    LazyArray<u8> flags_; // by line
    std::unique_ptr<timing::CacheGroup> reference_;
    std::vector<Access> accesses_; // tagged with their places
    std::vector<MissKind> kinds_;  // by place
};

} // namespace pkbench::profile
