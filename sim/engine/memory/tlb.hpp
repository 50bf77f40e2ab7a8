// A fully associative TLB. XScale's are round-robin, so it is a FIFO cache of pages.
#pragma once

#include "memory/banks/cache_bank.hpp"

namespace pkbench::timing {

class Tlb {
public:
    Tlb(const CoreConfig& core, u64 window_bytes);

    // `caches` is any bank that has just run the same accesses. Returns the places of the accesses
    // that missed, valid until the next call.
    std::span<const u32> run(std::span<const Access> accesses, const CacheBank& caches);

    [[nodiscard]] u64 misses() const { return misses_; }

private:
    u32 page_shift_;
    std::vector<u8> held_; // by page
    std::vector<u32> entries_;
    u64 misses_ = 0;
    u64 missed_everywhere_ = 0;
    std::vector<u32> missed_;
};

} // namespace pkbench::timing
