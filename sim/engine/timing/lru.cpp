#include "timing/lru.hpp"

namespace pkbench::timing {
namespace {

constexpr std::size_t kLeastSpare = 1U << 15;

} // namespace

Lru::Lru(std::span<const Geometry> caches, u32 none, u32 /*seed*/)
    : ways_(caches, none), none_(none), all_((1U << caches.size()) - 1), places_(u64{none} + 1),
      lines_(end_), live_(end_ + sizeof(u64)) {
    for (std::size_t cache = 0; cache < caches.size(); ++cache) {
        set_masks_[cache] = caches[cache].sets - 1;
        for (u32 line = 0; line < kLoggedSets; ++line) {
            Set& set = sets_[cache][line & set_masks_[cache]];
            set.marks |= u64{mark_of(line)} * 0x0101010101010101;
            set.empty_ways = caches[cache].ways;
        }
    }
}

Lru::Writer Lru::reserve(std::size_t accesses, const u16* held) {
    if (end_ + accesses > lines_.size()) {
        compact(held);
        lines_.resize(std::max(lines_.size(), (std::size_t{4} * end_) + accesses + kLeastSpare));
        live_.resize(lines_.size() + sizeof(u64));
    }
    const Writer writer{places_.data(), lines_.data(), live_.data(), end_};
    end_ += static_cast<u32>(accesses);
    return writer;
}

u32 Lru::replace_by_comparing(u32 cache, u32 line) {
    if (ways_.fill_if_room(cache, line)) {
        return none_;
    }
    const std::span<Ways::Way> set = ways_.set_of(cache, line);
    u64 oldest = ~u64{0};
    for (std::size_t way = 0; way < set.size(); ++way) {
        oldest = std::min(oldest, u64{places_[set[way].line]} << 32 | way);
    }
    return std::exchange(set[static_cast<u32>(oldest)].line, line);
}

// Keeps the live entries of the lines that some cache holds.
void Lru::compact(const u16* held) {
    u32 kept = 1;
    for (u32 place = 1; place < end_; ++place) {
        u64 marks = 0;
        std::memcpy(&marks, &live_[place], sizeof marks);
        if (marks == 0) {
            place += sizeof marks - 1;
            continue;
        }
        if (std::exchange(live_[place], 0) == 0) {
            continue;
        }
        const u32 line = lines_[place];
        places_[line] = 0;
        if ((held[line] & all_) != 0) {
            lines_[kept] = line;
            live_[kept] = mark_of(line);
            places_[line] = kept++;
        }
    }
    end_ = kept;
    for (auto& sets : sets_) {
        for (Set& set : sets) {
            set.oldest = 0;
        }
    }
    while (--kept > 0) {
        const u32 line = lines_[kept];
        for (u32 cache = 0; cache < kBankCaches; ++cache) {
            if (bit(held[line] & all_, cache) && set_masks_[cache] < kLoggedSets) {
                sets_[cache][line & set_masks_[cache]].oldest = kept;
            }
        }
    }
}

} // namespace pkbench::timing
