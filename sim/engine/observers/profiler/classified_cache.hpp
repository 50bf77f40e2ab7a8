// One cache that tells the kind of each miss, by running a fully associative LRU cache of the same
// size beside it.
#pragma once

#include "base/lazy_array.hpp"
#include "memory/banks/cache_bank.hpp"

namespace pkbench::profile {

enum class MissKind : u8 { Compulsory, Capacity, Conflict };

struct ClassifiedMiss {
    u32 access; // its place in the batch
    MissKind kind;
    bool wrote_back;
};

class ClassifiedCache {
public:
    ClassifiedCache(const timing::CacheStyle& style, timing::Geometry geometry,
                    timing::Traffic traffic, u64 window_bytes);

    void run(std::span<const Access> accesses);

    // Of the last batch.
    [[nodiscard]] std::span<const ClassifiedMiss> misses() const { return misses_; }
    [[nodiscard]] std::size_t reference_misses() const { return reference_misses_; }

    [[nodiscard]] const timing::CacheBank& bank() const { return *cache_; }

    // Adds the access's line to the footprint, and returns whether it is new there.
    bool add_to_footprint(Access access) { return mark(access, kInFootprint); }

private:
    static constexpr u8 kEverHeld = 1;
    static constexpr u8 kInFootprint = 2;

    bool mark(Access access, u8 flag) {
        u8& flags = lines_[access.offset >> line_shift_];
        if ((flags & flag) != 0) {
            return false;
        }
        flags |= flag;
        return true;
    }

    u32 line_shift_;
    LazyArray<u8> lines_;
    std::unique_ptr<timing::CacheBank> cache_;
    std::unique_ptr<timing::CacheBank> reference_;
    std::vector<ClassifiedMiss> misses_;
    std::size_t reference_misses_ = 0;
};

} // namespace pkbench::profile
