// Runs up to eight L1s on one stream, and skips with one test the hits that change none of them.
#pragma once

#include "memory/level1.hpp"

namespace pkbench::timing {

class HitFilter {
public:
    explicit HitFilter(const Stream& stream) : stream_(stream), silent_(stream.lines() + 1) {}

    // Returns whether there was room for the cache, and it reads this filter's stream.
    bool take(Level1& cache) {
        if (&cache.stream() != &stream_ || count_ == caches_.size()) {
            return false;
        }
        cache.publish_silent_hits(silent_.data(), count_);
        caches_[count_++] = &cache;
        return true;
    }

    void run() {
        const u32 all = (1U << count_) - 1;
        for (const Reference reference : stream_.references()) {
            const u32 silent = silent_[reference.line] >> (reference.is_store ? 8 : 0);
            for (u32 rest = ~silent & all; rest != 0; rest &= rest - 1) {
                caches_[static_cast<u32>(std::countr_zero(rest))]->access(reference);
            }
        }
    }

private:
    const Stream& stream_;
    LazyArray<u16> silent_;
    std::array<Level1*, 8> caches_{};
    u32 count_ = 0;
};

} // namespace pkbench::timing
