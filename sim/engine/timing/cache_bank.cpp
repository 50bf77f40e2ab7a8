#include "timing/cache_bank.hpp"

#include "timing/replacement.hpp"

namespace pkbench::timing {
namespace {

// Each line has a mask of the caches that hold it and, above that, one of those that hold it dirty.
// So an access that changes nothing in any cache costs one comparison.
template <class Replacer>
class Bank final : public CacheBank {
public:
    Bank(const CacheStyle& style, std::span<const Geometry> caches, u64 window_bytes)
        : line_shift_(static_cast<u32>(std::countr_zero(style.line_bytes))),
          all_((1U << caches.size()) - 1), lines_((window_bytes >> line_shift_) + 2),
          replacer_(caches, static_cast<u32>(lines_.size() - 1), style.random_seed) {}

private:
    static constexpr u32 kHeldAndDirty = 0x101;

    Miss* look_up(std::span<const Access> accesses, Miss* misses) override {
        u16* const lines = lines_.data();
        const u32 shift = line_shift_;
        const std::array wanted_by{all_, all_ * kHeldAndDirty};
        for (const Access& access : accesses) {
            const u32 line = access.offset >> shift;
            const u32 wanted = wanted_by[access.store()];
            const u32 lacking = wanted & ~lines[line];
            if constexpr (requires { replacer_.touch(line); }) {
                replacer_.touch(line);
            }
            if (lacking == 0) {
                continue;
            }
            lines[line] |= wanted;
            const auto missed = static_cast<u8>(lacking);
            u32 evicted = 0;
            for (u32 rest = missed; rest != 0; rest &= rest - 1) {
                const auto cache = static_cast<u32>(std::countr_zero(rest));
                u16& victim = lines[replacer_.replace(cache, line)];
                const u32 bits = victim & (kHeldAndDirty << cache);
                victim ^= bits;
                evicted |= bits;
            }
            *misses = {static_cast<u32>(&access - accesses.data()), missed,
                       static_cast<u8>(evicted >> 8)};
            misses += missed != 0 ? 1 : 0;
        }
        return misses;
    }

    u32 line_shift_;
    u32 all_;
    LazyArray<u16> lines_;
    Replacer replacer_;
};

} // namespace

std::unique_ptr<CacheBank> CacheBank::make(const CacheStyle& style,
                                           std::span<const Geometry> caches, u64 window_bytes) {
    switch (style.replacement) {
    case Replacement::Lru: return std::make_unique<Bank<Lru>>(style, caches, window_bytes);
    case Replacement::Random: return std::make_unique<Bank<Random>>(style, caches, window_bytes);
    default: return std::make_unique<Bank<Fifo>>(style, caches, window_bytes);
    }
}

void CacheBank::run(std::span<const Access> accesses) {
    misses_.resize(std::max(misses_.size(), accesses.size()));
    miss_count_ = static_cast<std::size_t>(look_up(accesses, misses_.data()) - misses_.data());
    for (const Miss& miss : last_misses()) {
        ++by_missed_[miss.missed];
        ++by_wrote_back_[miss.wrote_back];
    }
}

u64 CacheBank::total(const ByMask& counts, u32 cache) {
    u64 sum = 0;
    for (u32 mask = 0; mask < counts.size(); ++mask) {
        sum += bit(mask, cache) ? counts[mask] : 0;
    }
    return sum;
}

} // namespace pkbench::timing
