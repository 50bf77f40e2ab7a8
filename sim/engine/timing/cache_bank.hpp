// Up to eight write-back, write-allocate caches that see the same accesses.
#pragma once

#include <array>
#include <memory>
#include <span>
#include <vector>

#include "timing/config.hpp"
#include "trace.hpp"

namespace pkbench::timing {

constexpr u32 kBankCaches = 8;

// An access that missed somewhere. The masks have a bit for each cache.
struct Miss {
    u32 access; // its place in the batch
    u8 missed;
    u8 wrote_back;
};

class CacheBank {
public:
    static std::unique_ptr<CacheBank> make(const CacheStyle& style,
                                           std::span<const Geometry> caches, u64 window_bytes);
    virtual ~CacheBank() = default;

    void run(std::span<const Access> accesses);

    [[nodiscard]] std::span<const Miss> last_misses() const {
        return {misses_.data(), miss_count_};
    }
    [[nodiscard]] u64 misses(u32 cache) const { return total(by_missed_, cache); }
    [[nodiscard]] u64 writebacks(u32 cache) const { return total(by_wrote_back_, cache); }

private:
    using ByMask = std::array<u64, 1U << kBankCaches>;

    // Returns the end of the misses, of which there is room for one an access.
    virtual Miss* look_up(std::span<const Access> accesses, Miss* misses) = 0;
    static u64 total(const ByMask& counts, u32 cache);

    std::vector<Miss> misses_;
    std::size_t miss_count_ = 0;
    ByMask by_missed_{};
    ByMask by_wrote_back_{};
};

} // namespace pkbench::timing
