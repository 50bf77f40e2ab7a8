#include "observers/profiler/classified_cache.hpp"

#include <bit>

namespace pkbench::profile {

using timing::CacheBank;
using timing::Miss;

ClassifiedCache::ClassifiedCache(const timing::CacheStyle& style, timing::Geometry geometry,
                                 timing::Traffic traffic, u64 window_bytes)
    : line_shift_(static_cast<u32>(std::countr_zero(style.line_bytes))),
      lines_((window_bytes >> line_shift_) + 1),
      cache_(CacheBank::make(style, std::array{geometry}, traffic, window_bytes)),
      reference_(CacheBank::make({style.line_bytes, timing::Replacement::Lru},
                                 std::array{timing::Geometry{1, geometry.sets * geometry.ways}},
                                 timing::Traffic::Reads, window_bytes)) {}

void ClassifiedCache::run(std::span<const Access> accesses) {
    const std::span<const Miss> reference = reference_->run(accesses);
    reference_misses_ = reference.size();
    misses_.clear();
    auto other = reference.begin();
    for (const Miss& miss : cache_->run(accesses)) {
        while (other != reference.end() && other->access < miss.access) {
            ++other;
        }
        MissKind kind = MissKind::Conflict;
        if (mark(accesses[miss.access], kEverHeld)) {
            kind = MissKind::Compulsory;
        } else if (other != reference.end() && other->access == miss.access) {
            kind = MissKind::Capacity;
        }
        misses_.push_back({miss.access, kind, miss.wrote_back != 0});
    }
}

} // namespace pkbench::profile
