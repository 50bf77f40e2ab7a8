#include "core/cortex_m/flash.hpp"

#include <bit>

namespace pkbench::timing {

FlashConfig FlashConfig::of(const Settings& machine) {
    const auto shift = [&](const char* key) {
        return static_cast<u32>(std::countr_zero(machine.number(key)));
    };
    return {.wait_states = machine.number("flash.wait_states"),
            .row_shift = shift("flash.width_bytes"),
            .line_buffer = machine.word("flash.line_buffer") == "on",
            .prefetch = machine.word("flash.prefetch") == "on",
            .separate_data_bus = machine.word("flash.data_bus") == "separate",
            .cache = machine.number("flash.cache_bytes") > 0,
            .line_shift = shift("flash.cache_line_bytes"),
            .lookup_cycles = machine.number("flash.cache_lookup_cycles")};
}

Flash::Answer Flash::fetch(const FlashConfig& config, FlashRead read, Cycle at) {
    return through_cache(config, read, at, true);
}

Flash::Answer Flash::load(const FlashConfig& config, FlashRead read, Cycle at) {
    if (!config.separate_data_bus) {
        return through_cache(config, read, at, false);
    }
    return read.cached ? Answer{at + 1, false} : Answer{read_array(config, at), true};
}

// The cache keeps the line that it gave last, and has already looked up the one after it.
Flash::Answer Flash::through_cache(const FlashConfig& config, FlashRead read, Cycle at,
                                   bool is_fetch) {
    if (!config.cache) {
        return through_buffer(config, read.row, at, is_fetch);
    }
    const u32 distance = read.line - last_line_;
    last_line_ = std::min(read.line, kTable);
    // Filling a line takes the tags for a cycle, and so spoils the look-up made in advance.
    if (distance > 1 || (distance == 1 && at == tags_written_)) {
        at += static_cast<Cycle>(config.lookup_cycles);
    }
    if (distance == 0 || read.cached) {
        return {at + 1, false};
    }
    const Answer answer = through_buffer(config, read.row, at, is_fetch);
    tags_written_ = answer.last_cycle + 2;
    return answer;
}

Flash::Answer Flash::through_buffer(const FlashConfig& config, u32 row, Cycle at, bool is_fetch) {
    if (config.line_buffer && row == buffered_row_) {
        return {at + 1, false};
    }
    const bool prefetched = row == prefetched_row_;
    const Cycle last = prefetched ? std::max(at + 1, prefetch_ends_) : read_array(config, at);
    if (config.line_buffer) {
        buffered_row_ = std::min(row, kTable);
    }
    if (config.prefetch && is_fetch) {
        prefetched_row_ = row + 1;
        prefetch_ends_ = read_array(config, at);
    }
    return {last, true};
}

// The array reads one row at a time, and finishes a read that is no longer wanted.
Cycle Flash::read_array(const FlashConfig& config, Cycle at) {
    array_free_ = std::max(at, array_free_) + 1 + static_cast<Cycle>(config.wait_states);
    return array_free_;
}

void Flash::move_origin(Cycle origin) {
    timing::move_origin(prefetch_ends_, origin);
    timing::move_origin(tags_written_, origin);
    timing::move_origin(array_free_, origin);
}

} // namespace pkbench::timing
