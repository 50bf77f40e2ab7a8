// Up to eight write-back, write-allocate caches that see the same accesses.
#pragma once

#include <array>
#include <memory>
#include <span>
#include <vector>

#include "memory/cache_config.hpp"
#include "trace/batch.hpp"

namespace pkbench::timing {

constexpr u32 kBankCaches = 8;

// An access that missed somewhere. The masks have a bit for each cache.
struct Miss {
    u32 access; // its place in the batch
    u8 missed;
    u8 wrote_back;
};

// Fetches only read.
enum class Traffic : u8 { Reads, ReadsAndWrites };

class CacheBank {
public:
    static std::unique_ptr<CacheBank> make(const CacheStyle& style,
                                           std::span<const Geometry> caches, Traffic traffic,
                                           u64 window_bytes);
    // Whether a bank can have this policy. The plain model has them all.
    static bool offers(const std::string& replacement);
    virtual ~CacheBank() = default;

    // The misses are valid until the next call.
    virtual std::span<const Miss> run(std::span<const Access> accesses, bool measured) = 0;

    [[nodiscard]] u64 misses(u32 cache) const { return total(measured_.by_missed, cache); }
    [[nodiscard]] u64 writebacks(u32 cache) const { return total(measured_.by_wrote_back, cache); }
    // Measured or not.
    [[nodiscard]] u64 missed_everywhere() const {
        return measured_.by_missed[all_] + unmeasured_.by_missed[all_];
    }

protected:
    explicit CacheBank(std::size_t caches) : all_((1U << caches) - 1) {}

    u32 all_; // a bit for each cache
    // How many accesses had each mask.
    using ByMask = std::array<u64, 1U << kBankCaches>;
    struct Tally {
        ByMask by_missed{};
        ByMask by_wrote_back{};
    };
    Tally measured_;
    Tally unmeasured_;

private:
    static u64 total(const ByMask& counts, u32 cache);
};

} // namespace pkbench::timing
