#include "memory/banks/cache_bank.hpp"

#include <type_traits>

#include "base/host_cpu.hpp"
#include "memory/banks/lru.hpp"
#include "memory/banks/replacement.hpp"

namespace pkbench::timing {
namespace {

constexpr u32 kHeldAndDirty = 0x101;

struct Untouched {
    void touch(u32 /*line*/) {}
};

// Each line has a mask of the caches that hold it and, above that, one of those that hold it dirty.
// So an access that changes nothing is one test. The bits of caches that do not exist are set at a
// line's first access and never cleared.
template <class Replacer, Traffic traffic>
class Bank final : public CacheBank {
public:
    Bank(const CacheStyle& style, std::span<const Geometry> caches, u64 window_bytes)
        : CacheBank(caches.size()),
          line_shift_(static_cast<u32>(std::countr_zero(style.line_bytes))),
          lines_((window_bytes >> line_shift_) + 2),
          replacer_(caches, static_cast<u32>(lines_.size() - 1), style.random_seed) {}

    std::span<const Miss> run(std::span<const Access> accesses, bool measured) override {
        misses_.resize(std::max(misses_.size(), accesses.size()));
        return {misses_.data(), look_up(accesses, measured ? measured_ : unmeasured_)};
    }

private:
    static constexpr bool kWrites = traffic == Traffic::ReadsAndWrites;

    PKBENCH_FOR_EACH_CPU Miss* look_up(std::span<const Access> accesses, Tally& tally) {
        u16* const lines = lines_.data();
        const u32 shift = line_shift_;
        const u32 all = all_;
        auto recency = start(accesses);
        Miss* miss = misses_.data();
#pragma GCC unroll 2
        for (const Access& access : accesses) {
            const u32 line = access.offset >> shift;
            const u16 state = lines[line];
            const u16 wanted = state | (kWrites ? access.needs() : Access::kHeld);
            recency.touch(line);
            if (wanted == state) [[likely]] {
                continue;
            }
            lines[line] = wanted;
            const auto missed = static_cast<u8>(~state & all);
            if (missed == 0) {
                continue;
            }
            u32 evicted = 0;
            // Unrolled, the host finds the victims without waiting to learn which caches missed.
#pragma GCC unroll 8
            for (u32 cache = 0; cache < kBankCaches; ++cache) {
                if (bit(missed, cache)) {
                    u16& victim = lines[replacer_.replace(cache, line)];
                    evicted |= victim & (kHeldAndDirty << cache);
                    victim &= ~(kHeldAndDirty << cache);
                }
                if (missed >> cache <= 1) {
                    break;
                }
            }
            const auto wrote_back = static_cast<u8>(kWrites ? evicted >> 8 : 0);
            *miss++ = {static_cast<u32>(&access - accesses.data()), missed, wrote_back};
            ++tally.by_missed[missed];
            tally.by_wrote_back[wrote_back] += kWrites ? 1 : 0;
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
    std::vector<Miss> misses_;
};

template <Traffic traffic>
std::unique_ptr<CacheBank> make_bank(const CacheStyle& style, std::span<const Geometry> caches,
                                     u64 window_bytes) {
    if (style.replacement.name == "lru") {
        return std::make_unique<Bank<LruBank, traffic>>(style, caches, window_bytes);
    }
    if (style.replacement.name == "random") {
        return std::make_unique<Bank<RandomBank, traffic>>(style, caches, window_bytes);
    }
    return std::make_unique<Bank<FifoBank, traffic>>(style, caches, window_bytes);
}

} // namespace

std::unique_ptr<CacheBank> CacheBank::make(const CacheStyle& style,
                                           std::span<const Geometry> caches, Traffic traffic,
                                           u64 window_bytes) {
    return traffic == Traffic::Reads
               ? make_bank<Traffic::Reads>(style, caches, window_bytes)
               : make_bank<Traffic::ReadsAndWrites>(style, caches, window_bytes);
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
