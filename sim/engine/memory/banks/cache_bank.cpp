#include "memory/banks/cache_bank.hpp"

#include <type_traits>

#include "base/host_cpu.hpp"
#include "memory/banks/lru.hpp"
#include "memory/banks/replacement.hpp"
#include "memory/banks/victims.hpp"

namespace pkbench::timing {
namespace {

constexpr u32 kHeld = 0x001;
constexpr u32 kDirty = 0x100;

struct Untouched {
    void touch(u32 /*line*/) {}
};

std::vector<Geometry> geometries_of(const BankShape& shape) {
    std::vector<Geometry> geometries(shape.caches.size());
    std::ranges::transform(shape.caches, geometries.begin(), &BankShape::Cache::geometry);
    return geometries;
}

// Each line has a mask of the caches that hold it and, above that, one of those that have it dirty.
// So an access that changes nothing is one test. The bits of caches that do not exist are set at a
// line's first access and never cleared. `follows_victims` adds the work that a victim cache or an
// L2 needs, so that other banks do not pay for it.
template <class Replacer, bool writes, bool follows_victims>
class Bank final : public CacheBank {
public:
    Bank(const CacheStyle& style, const BankShape& shape, u64 window_bytes)
        : CacheBank(shape.caches.size()),
          line_shift_(static_cast<u32>(std::countr_zero(style.line_bytes))),
          lines_((window_bytes >> line_shift_) + 2),
          replacer_(geometries_of(shape), none(), style.random_seed), victims_(shape, none()) {}

    std::span<const Miss> run(std::span<const Access> accesses, bool measured) override {
        misses_.resize(std::max(misses_.size(), accesses.size()));
        if (writes && follows_victims) {
            written_lines_.resize(misses_.size() * kBankCaches + 1);
        }
        return {misses_.data(), look_up(accesses, measured ? measured_ : unmeasured_)};
    }

private:
    [[nodiscard]] u32 none() const { return static_cast<u32>(lines_.size() - 1); }

    PKBENCH_FOR_EACH_CPU Miss* look_up(std::span<const Access> accesses, Tally& tally) {
        u16* const lines = lines_.data();
        const u32 shift = line_shift_;
        const u32 all = all_;
        auto recency = start(accesses);
        Miss* miss = misses_.data();
        u32* written = written_lines_.data();
#pragma GCC unroll 2
        for (const Access& access : accesses) {
            const u32 line = access.offset >> shift;
            const u16 state = lines[line];
            const u16 wanted = state | (writes ? access.needs() : Access::kHeld);
            recency.touch(line);
            if (wanted == state) [[likely]] {
                continue;
            }
            lines[line] = wanted;
            const auto missed = static_cast<u8>(~state & all);
            if (missed == 0) {
                continue;
            }
            u32 dirty = 0;
            u32 served = 0; // by victim caches
            // Unrolled, the host finds the victims without waiting to learn which caches missed.
#pragma GCC unroll 8
            for (u32 cache = 0; cache < kBankCaches; ++cache) {
                if (bit(missed, cache)) {
                    u32 leaves = replacer_.replace(cache, line);
                    if (follows_victims) {
                        lines[leaves] &= ~(kHeld << cache);
                        leaves = victims_.exchange(cache, line, leaves);
                        served |= (leaves == line ? 1U : 0) << cache;
                        leaves = leaves == line ? none() : leaves;
                    }
                    if (writes && follows_victims) {
                        *written = leaves;
                        written += (lines[leaves] & (kDirty << cache)) != 0 ? 1 : 0;
                    }
                    if (writes || !follows_victims) {
                        dirty |= lines[leaves] & (kDirty << cache);
                        lines[leaves] &= ~((kHeld | kDirty) << cache);
                    }
                }
                if (missed >> cache <= 1) {
                    break;
                }
            }
            const auto wrote_back = static_cast<u8>(writes ? dirty >> 8 : 0);
            *miss = {static_cast<u32>(&access - accesses.data()), static_cast<u8>(missed & ~served),
                     wrote_back};
            miss += !follows_victims || missed != served ? 1 : 0;
            ++tally.by_missed[missed];
            tally.by_wrote_back[wrote_back] += writes ? 1 : 0;
            tally.by_victim_hit[served] += follows_victims ? 1 : 0;
        }
        return miss;
    }

    auto start(std::span<const Access> accesses) {
        if constexpr (std::is_same_v<Replacer, LruBank>) {
            return replacer_.append(accesses, line_shift_, lines_.data());
        } else {
            return Untouched{};
        }
    }

    u32 line_shift_;
    LazyArray<u16> lines_;
    Replacer replacer_;
    Victims victims_;
    std::vector<Miss> misses_;
};

template <bool writes, bool follows_victims>
std::unique_ptr<CacheBank> make_bank(const CacheStyle& style, const BankShape& shape, u64 window) {
    if (style.replacement.name == "lru") {
        return std::make_unique<Bank<LruBank, writes, follows_victims>>(style, shape, window);
    }
    if (style.replacement.name == "random") {
        return std::make_unique<Bank<RandomBank, writes, follows_victims>>(style, shape, window);
    }
    return std::make_unique<Bank<FifoBank, writes, follows_victims>>(style, shape, window);
}

} // namespace

std::unique_ptr<CacheBank> CacheBank::make(const CacheStyle& style, const BankShape& shape,
                                           u64 window_bytes) {
    const bool follows = shape.names_write_backs ||
                         std::ranges::any_of(shape.caches, &BankShape::Cache::victim_lines);
    const auto make = shape.writes ? (follows ? make_bank<true, true> : make_bank<true, false>)
                                   : (follows ? make_bank<false, true> : make_bank<false, false>);
    return make(style, shape, window_bytes);
}

bool CacheBank::offers(const std::string& replacement) {
    return replacement == "fifo" || replacement == "lru" || replacement == "random";
}

u64 CacheBank::total(const ByMask& counts, u32 cache) {
    u64 sum = 0;
    for (u32 mask = 0; mask < counts.size(); ++mask) {
        sum += bit(mask, cache) ? counts[mask] : 0;
    }
    return sum;
}

} // namespace pkbench::timing
