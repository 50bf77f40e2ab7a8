#include "memory/system.hpp"

namespace pkbench::timing {

Hierarchy MemorySystems::add(const Settings& machine, const Timeline& timeline) {
    const Level1& icache = add_level1(machine, timeline, Side::Fetch);
    const Level1& dcache = add_level1(machine, timeline, Side::Data);
    std::optional<CacheConfig> l2;
    if (machine.has("l2.sets")) {
        l2 = CacheConfig::of(machine, "l2");
    }
    return {icache, dcache,
            next_levels_.get({&timeline, &icache, &dcache, l2}, timeline, icache, dcache, l2,
                             window_bytes_)};
}

const Level1& MemorySystems::add_level1(const Settings& machine, const Timeline& timeline,
                                        Side side) {
    const Level1Config config(machine, side);
    const StreamConfig input{side, side == Side::Fetch ? &timeline : nullptr,
                             config.cache.style.line_bytes, machine.numbers("scratchpad.ranges"),
                             !config.prefetcher.library.empty()};
    const Stream& stream = streams_.get(input, input, window_bytes_);
    const std::size_t known = level1s_.size();
    Level1& level1 = level1s_.get({&stream, config}, config, stream, window_bytes_);
    if (level1s_.size() == known) {
        return level1;
    }
    if (machine.has("engine.plain") || !level1.can_be_silent()) {
        unfiltered_.push_back(&level1);
    } else if (std::ranges::none_of(filters_, [&](HitFilter& each) { return each.take(level1); })) {
        filters_.emplace_back(stream).take(level1);
    }
    return level1;
}

void MemorySystems::advance(const Batch& batch, bool measured) {
    for (const auto& stream : streams_) {
        stream->advance(batch, measured);
    }
    for (const auto& level1 : level1s_) {
        level1->begin_batch(measured);
    }
    for (Level1* level1 : unfiltered_) {
        for (const Reference reference : level1->stream().references()) {
            level1->access(reference);
        }
    }
    for (HitFilter& filter : filters_) {
        filter.run();
    }
    for (const auto& level1 : level1s_) {
        level1->end_batch();
    }
    for (const auto& next : next_levels_) {
        next->advance(measured);
    }
}

} // namespace pkbench::timing
