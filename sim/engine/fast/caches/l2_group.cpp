#include "fast/caches/l2_group.hpp"

#include <algorithm>

#include "base/host_cpu.hpp"
#include "fast/caches/lanes.hpp"

namespace pkbench::timing {
namespace {

// Leaves room for any batch before the clock could wrap. Sanitized builds get there early.
#ifdef __SANITIZE_ADDRESS__
constexpr u32 kLastTime = 1U << 10;
#else
constexpr u32 kLastTime = 1U << 30;
#endif

} // namespace

L2Group::L2Group(u32 line_bytes, u64 window_bytes)
    : line_shift_(static_cast<u32>(std::countr_zero(line_bytes))),
      none_(static_cast<u32>(window_bytes >> line_shift_) + 1), states_(u64{none_} + 1),
      used_(u64{none_} + 1) {}

std::optional<u32> L2Group::add(const Shape& shape) {
    const auto l2 = static_cast<u32>(std::ranges::find(l2s_, shape, &L2::shape) - l2s_.begin());
    if (l2 == kGroupCaches) {
        return std::nullopt;
    }
    if (l2 == l2s_.size()) {
        const auto slots = std::size_t{shape.geometry.sets} * shape.geometry.ways;
        l2s_.push_back({shape, std::vector(slots, none_), {}});
        for (u32 mask = 0; mask < behind_[0].size(); ++mask) {
            behind_[0][mask] |= bit(mask, shape.icache) ? 1U << l2 : 0;
            behind_[1][mask] |= bit(mask, shape.dcache) ? 1U << l2 : 0;
        }
    }
    return l2;
}

[[gnu::always_inline]] inline void L2Group::read(u32 line, u32 l2s, Side side, u32 cycle) {
    const u32 absent = l2s & ~states_[line];
    for (u32 rest = absent; rest != 0; rest &= rest - 1) [[unlikely]] {
        miss(line, static_cast<u32>(std::countr_zero(rest)), Request::Kind::Fill, side, cycle);
    }
    const Lanes others = load(kLeftOut[l2s]);
    const Lanes now = Lanes{} + static_cast<i32>(++now_);
    store(used_[line].of, (load(used_[line].of) & others) | (now & ~others));
    store(hits_.of, load(hits_.of) - ~load(kLeftOut[l2s & ~absent]));
}

[[gnu::always_inline]] inline void L2Group::write(u32 line, u32 l2, u32 cycle) {
    if (!bit(states_[line], l2)) [[unlikely]] {
        miss(line, l2, Request::Kind::WriteBack, Side::Data, cycle);
    }
    states_[line] |= 0x100U << l2;
    used_[line].of[l2] = ++now_;
}

PKBENCH_FOR_EACH_CPU void L2Group::advance(const Timeline& timeline,
                                           std::span<const Miss> fetch_misses,
                                           std::span<const Miss> data_misses,
                                           std::span<const u32> written_lines, bool measured) {
    if (now_ > kLastTime) {
        renumber_uses();
    }
    for (L2& l2 : l2s_) {
        l2.transfers.clear();
    }
    hits_ = {};
    measured_ = measured;
    auto fetch = fetch_misses.begin();
    const auto read_fetches_until = [&](u32 last_cycle) __attribute__((always_inline)) {
        for (; fetch != fetch_misses.end(); ++fetch) {
            const Access access = fetch->access;
            const u32 cycle = Timeline::cycle_of_fetch(access);
            if (cycle > last_cycle) {
                break;
            }
            read(access.offset >> line_shift_, behind_[0][fetch->missed], Side::Fetch, cycle);
        }
    };
    const u32* written = written_lines.data();
    for (const Miss& each : data_misses) {
        const u32 cycle = timeline.cycle_of_data(each.access);
        read_fetches_until(cycle);
        read(each.access.offset >> line_shift_, behind_[1][each.missed], Side::Data, cycle);
        for (u32 caches = each.wrote_back; caches != 0; caches &= caches - 1, ++written) {
            for (u32 l2s = behind_[1][caches & -caches]; l2s != 0; l2s &= l2s - 1) {
                write(*written, static_cast<u32>(std::countr_zero(l2s)), cycle);
            }
        }
    }
    read_fetches_until(~0U);
}

void L2Group::miss(u32 line, u32 l2, Request::Kind kind, Side side, u32 cycle) {
    L2& cache = l2s_[l2];
    const auto [sets, ways] = cache.shape.geometry;
    const auto set = std::span(cache.lines).subspan(std::size_t{line & (sets - 1)} * ways, ways);
    const u32 evicted = std::exchange(
        *std::ranges::min_element(set, {}, [&](u32 each) { return used_[each].of[l2]; }), line);
    const bool was_dirty = bit(states_[evicted], 8 + l2);
    states_[evicted] &= ~(0x101U << l2);
    states_[line] |= 1U << l2;

    const bool reads = kind == Request::Kind::Fill;
    cache.misses[static_cast<u8>(side)] += reads && measured_ ? 1 : 0;
    if (reads || was_dirty) {
        cache.transfers.push_back({.request = {kind, side, 0, 0, 0, 0},
                                   .cycle = cycle,
                                   .reads_memory = reads,
                                   .writes_memory = was_dirty,
                                   .earlier_hits = std::exchange(hits_.of[l2], 0)});
    }
}

// Keeps the order of the lines that each L2 holds, and starts the clock again just after them.
void L2Group::renumber_uses() {
    now_ = 0;
    for (u32 l2 = 0; l2 < l2s_.size(); ++l2) {
        std::vector<u32> held = l2s_[l2].lines;
        std::erase(held, none_);
        std::ranges::sort(held, {}, [&](u32 line) { return used_[line].of[l2]; });
        for (u32 rank = 0; const u32 line : held) {
            used_[line].of[l2] = ++rank;
        }
        now_ = std::max(now_, static_cast<u32>(held.size()));
    }
}

} // namespace pkbench::timing
