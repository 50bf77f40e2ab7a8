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

// An access that some cache had to ask the next level for. The masks have a bit for each cache.
struct Miss {
    u32 access; // its place in the batch
    u8 missed;
    u8 wrote_back;
};

struct BankShape {
    struct Cache {
        Geometry geometry;
        u32 victim_lines = 0;

        bool operator==(const Cache&) const = default;
    };

    std::vector<Cache> caches;
    bool writes = false; // false if the accesses are fetches
    bool names_write_backs = false;
};

class CacheBank {
public:
    static std::unique_ptr<CacheBank> make(const CacheStyle& style, const BankShape& shape,
                                           u64 window_bytes);
    // Whether a bank can have this policy. The plain model has them all.
    static bool offers(const std::string& replacement);
    virtual ~CacheBank() = default;

    // The misses are valid until the next call.
    virtual std::span<const Miss> run(std::span<const Access> accesses, bool measured) = 0;
    // If the shape asks for them: the line of each bit of each miss's `wrote_back`, in order.
    [[nodiscard]] std::span<const u32> written_lines() const { return written_lines_; }

    [[nodiscard]] u64 misses(u32 cache) const { return total(measured_.by_missed, cache); }
    // The misses that the victim cache did not serve.
    [[nodiscard]] u64 fills(u32 cache) const {
        return misses(cache) - total(measured_.by_victim_hit, cache);
    }
    [[nodiscard]] u64 writebacks(u32 cache) const { return total(measured_.by_wrote_back, cache); }
    // Measured or not.
    [[nodiscard]] u64 missed_everywhere() const {
        return measured_.by_missed[all_] + unmeasured_.by_missed[all_];
    }

protected:
    explicit CacheBank(std::size_t caches) : all_((1U << caches) - 1) {}

    // How many accesses had each mask.
    using ByMask = std::array<u64, 1U << kBankCaches>;
    struct Tally {
        ByMask by_missed{};
        ByMask by_wrote_back{};
        ByMask by_victim_hit{};
    };

    u32 all_; // a bit for each cache
    Tally measured_;
    Tally unmeasured_;
    std::vector<u32> written_lines_;

private:
    static u64 total(const ByMask& counts, u32 cache);
};

} // namespace pkbench::timing
