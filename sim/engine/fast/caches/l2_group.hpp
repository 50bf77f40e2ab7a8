// Up to eight LRU L2s behind one group of I-caches and one of D-caches, all with one line size.
//
// Each line has a mask of the L2s that hold it, and the time of its last use in each. So a hit in
// all of them is one test and one vector store. Only what reaches memory goes on to a Bus.
#pragma once

#include "fast/caches/cache_group.hpp"
#include "memory/next_level.hpp"

namespace pkbench::timing {

class L2Group {
public:
    struct Shape {
        u32 icache; // the L1s' numbers in their groups
        u32 dcache;
        Geometry geometry;

        bool operator==(const Shape&) const = default;
    };

    L2Group(u32 line_bytes, u64 window_bytes);

    // Returns the L2's number, or nothing if it is new and there is no room.
    std::optional<u32> add(const Shape& shape);

    void advance(const Timeline& timeline, std::span<const Miss> fetch_misses,
                 std::span<const Miss> data_misses, std::span<const u32> written_lines,
                 bool measured);

    // Of the last batch: the transfers that use the bus, and the hits that came after the last.
    [[nodiscard]] std::span<const Transfer> transfers(u32 l2) const { return l2s_[l2].transfers; }
    [[nodiscard]] u32 trailing_hits(u32 l2) const { return hits_.of[l2]; }

    [[nodiscard]] u64 misses(u32 l2, Side side) const {
        return l2s_[l2].misses[static_cast<u8>(side)];
    }

private:
    struct alignas(32) PerL2 {
        std::array<u32, kGroupCaches> of;
    };
    struct L2 {
        Shape shape;
        std::vector<u32> lines; // by slot
        std::vector<Transfer> transfers;
        std::array<u64, 2> misses{}; // for each side
    };

    void read(u32 line, u32 l2s, Side side, u32 cycle);
    void write(u32 line, u32 l2, u32 cycle);
    void miss(u32 line, u32 l2, Request::Kind kind, Side side, u32 cycle);
    void renumber_uses();

    u32 line_shift_;
    u32 none_; // the line that an empty way holds, which was never used
    std::vector<L2> l2s_;
    // For each side and each mask of L1s, the L2s behind them.
    std::array<std::array<u8, 1U << kGroupCaches>, 2> behind_{};

    LazyArray<u16> states_; // by line: a byte for the L2s that hold it, and one for dirty
    LazyArray<PerL2> used_; // by line
    u32 now_ = 0;
    PerL2 hits_{}; // reads that hit since each L2's last transfer
    bool measured_ = false;
};

} // namespace pkbench::timing
