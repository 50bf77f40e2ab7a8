// How long a microcontroller's flash takes to answer. flash_cache.hpp says what its caches hold.
#pragma once

#include <algorithm>

#include "base/settings.hpp"

namespace pkbench::timing {

// A cycle, counted from a recent one. Anything earlier than `kLongAgo` has the same effect as it.
using Cycle = i32;
constexpr Cycle kLongAgo = -3;

constexpr void move_origin(Cycle& cycle, Cycle origin) {
    cycle = std::max(cycle - origin, kLongAgo);
}

struct FlashConfig {
    u32 wait_states = 0;
    u32 row_shift = 2; // a row is what the array reads at once
    bool line_buffer = false;
    bool prefetch = false;
    bool separate_data_bus = false;
    bool cache = false;
    u32 line_shift = 3; // of the cache
    u32 lookup_cycles = 0;

    static FlashConfig of(const Settings& machine);
};

// Data at a computed address is given a row and a line from here up: this one if the last such
// read had the same, and the next if it had the one before. So the flash's state has few values.
constexpr u32 kTable = 1U << 30;

struct FlashRead {
    u32 row;
    u32 line;
    bool cached;
};

// The core's bus leads to a cache, then a line buffer, and then the array. Each may be absent.
class Flash {
public:
    struct Answer {
        Cycle last_cycle;
        bool missed; // no cache or buffer held it
    };

    // `at` is the cycle in which the bus takes the address.
    Answer fetch(const FlashConfig& config, FlashRead read, Cycle at);
    Answer load(const FlashConfig& config, FlashRead read, Cycle at);
    void move_origin(Cycle origin);

private:
    static constexpr u32 kNone = 1U << 31;

    Answer through_cache(const FlashConfig& config, FlashRead read, Cycle at, bool is_fetch);
    Answer through_buffer(const FlashConfig& config, u32 row, Cycle at, bool is_fetch);
    Cycle read_array(const FlashConfig& config, Cycle at);

    u32 last_line_ = kNone;
    u32 buffered_row_ = kNone;
    u32 prefetched_row_ = kNone;
    Cycle prefetch_ends_ = kLongAgo;
    Cycle tags_written_ = kLongAgo;
    Cycle array_free_ = kLongAgo;
};

} // namespace pkbench::timing
