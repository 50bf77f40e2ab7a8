#include "core/cortex_m/flash_view.hpp"

namespace pkbench::timing::cortex_m {

ViewConfig ViewConfig::of(const Settings& machine) {
    const FlashConfig flash = FlashConfig::of(machine);
    return {FlashCacheConfig::of(machine, "flash.cache"),
            FlashCacheConfig::of(machine, "flash.data_cache"), flash.row_shift, flash.line_shift,
            flash.separate_data_bus};
}

// Fetching runs up to a whole queue ahead, but has seldom gone a word past a branch that is taken.
Reach Reach::of(const Exit& exit) {
    const u32 end = exit.last().address + exit.last().size;
    return {exit.block->front().address, end + (exit.taken ? 4 : kQueueBytes) - 1};
}

FlashView::FlashView(const ViewConfig& config, u16 number) : config_(config), number_(number) {
    if (config.cache.sets > 0) {
        cache_.emplace(config.cache);
    }
    if (config.data_cache.sets > 0) {
        data_cache_.emplace(config.data_cache);
    }
}

Event* FlashView::load(const Operation& op, const Events::Found& found, Event* out) {
    std::optional<FlashCache>& cache = config_.separate_data_bus ? data_cache_ : cache_;
    const u32 transfers = count_transfers(op, found.address);
    for (u32 transfer = 0; transfer < transfers; ++transfer) {
        const u32 address = address_of_transfer(op, found.address, transfer);
        const u32 line = address >> config_.line_shift;
        u32 answer = cache && !cache->touch(line) ? Event::kMissed : 0;
        if (found.event.kind == Event::Kind::Table && !config_.separate_data_bus) {
            const u32 last = std::exchange(last_table_address_, address);
            const u32 lines = line - (last >> config_.line_shift);
            answer |= (address ^ last) >> config_.row_shift == 0 ? Event::kSameRow : 0;
            answer |= cache && lines == 0 ? Event::kSameLine : 0;
            answer |= cache && lines == 1 ? Event::kNextLine : 0;
        }
        if (answer != 0) {
            *out++ = {transfer << 8 | answer, Event::Kind::Read, found.event.index, number_};
        }
    }
    return out;
}

void FlashView::forget_code() {
    if (cache_) {
        cache_->forget_runs();
    }
}

} // namespace pkbench::timing::cortex_m
