#include "core/cortex_m/flash_cache.hpp"

#include <algorithm>

namespace pkbench::timing {
namespace {

// A larger distance is an alias, as 0x08000000 is of 0 on an STM32.
constexpr u32 kMaxFlashBytes = 1U << 27;
constexpr u32 kEmpty = ~0U;

} // namespace

FlashCacheConfig FlashCacheConfig::of(const Settings& machine, const std::string& name) {
    if (!machine.has(name + ".sets")) {
        return {};
    }
    const std::string word = machine.word(name + ".replacement");
    const Policy other = word == "fifo" ? Policy::Fifo : Policy::Random;
    return {machine.number(name + ".sets"), machine.number(name + ".ways"),
            machine.number(name + ".line_bytes"), word == "lru" ? Policy::Lru : other};
}

FlashCache::FlashCache(const FlashCacheConfig& config)
    : config_(config), line_mask_((kMaxFlashBytes / config.line_bytes) - 1),
      slot_of_(line_mask_ + 1) {
    for (u32 set = 0; set < config.sets; ++set) {
        const u32 first = set * config.ways;
        oldest_.push_back(first);
        for (u32 way = 0; way < config.ways; ++way) {
            slots_.push_back({kEmpty, first + ((way + config.ways - 1) % config.ways),
                              first + ((way + 1) % config.ways)});
        }
    }
}

bool FlashCache::touch(u32 line) {
    catch_up();
    return touch_now(line);
}

u64 FlashCache::touch_each(u32 run, u32 first, u32 count) {
    if (run >= runs_.size()) {
        runs_.resize(run + 1);
    }
    u32 held = 0;
    while (held < count && slot_of_[(first + held) & line_mask_] != 0) {
        ++held;
    }
    if (held == count) {
        runs_[run] = {fills_, runs_[run].touched_at, first, count};
        note(run);
        return 0;
    }
    catch_up();
    u64 absent = 0;
    for (u32 index = 0; index < count; ++index) {
        absent |= touch_now(first + index) ? 0 : u64{1} << index;
    }
    return absent;
}

void FlashCache::catch_up() {
    if (waiting_.empty() || config_.policy != FlashCacheConfig::Policy::Lru) {
        return;
    }
    std::ranges::sort(waiting_, {}, [&](u32 run) { return runs_[run].touched_at; });
    for (const u32 index : waiting_) {
        Run& run = runs_[index];
        run.touched_at = 0;
        for (u32 line = run.first; line < run.first + run.count; ++line) {
            touch_now(line);
        }
    }
    waiting_.clear();
}

void FlashCache::forget_runs() {
    catch_up();
    waiting_.clear();
    runs_.clear();
}

bool FlashCache::touch_now(u32 line) {
    line &= line_mask_;
    const u32 set = line & (config_.sets - 1);
    if (const u32 held = slot_of_[line]; held != 0) {
        if (config_.policy == FlashCacheConfig::Policy::Lru) {
            make_newest(set, held - 1);
        }
        return true;
    }
    u32 slot = oldest_[set];
    oldest_[set] = slots_[slot].newer;
    if (slots_[slot].line != kEmpty) {
        if (config_.policy == FlashCacheConfig::Policy::Random) {
            const u64 draw = random_() - std::minstd_rand::min();
            slot = (set * config_.ways) + static_cast<u32>(draw * config_.ways >> 31);
        }
        slot_of_[slots_[slot].line] = 0;
    }
    slots_[slot].line = line;
    slot_of_[line] = slot + 1;
    ++fills_;
    return false;
}

void FlashCache::make_newest(u32 set, u32 slot) {
    const u32 oldest = oldest_[set];
    Slot& moved = slots_[slot];
    if (slot == oldest) {
        oldest_[set] = moved.newer;
    } else if (moved.newer != oldest) {
        slots_[moved.older].newer = moved.newer;
        slots_[moved.newer].older = moved.older;
        moved.older = slots_[oldest].older;
        moved.newer = oldest;
        slots_[moved.older].newer = slot;
        slots_[oldest].older = slot;
    }
}

} // namespace pkbench::timing
