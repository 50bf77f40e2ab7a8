// A machine, as docs/machine.md describes it. The caller has checked the values.
#pragma once

#include "base/integers.hpp"

namespace pkbench::timing {

// Everything but the caches and memory. Machines that agree on it share one timeline.
struct CoreConfig {
    u32 fetch_ahead = 0;
    u32 load_use_cycles = 0;
    u32 multiply_cycles = 0;
    u32 mispredict_cycles = 0;
    u32 counters = 0;
    u32 btb_entries = 0;
    u32 btb_ways = 0;
    u32 tlb_entries = 0;
    u32 page_bytes = 0;
    u32 tlb_miss_cycles = 0;

    bool operator==(const CoreConfig&) const = default;
};

enum class Replacement : u8 { Fifo, Lru, Random };

// What the caches of one bank have in common.
struct CacheStyle {
    u32 line_bytes = 0;
    Replacement replacement = Replacement::Fifo;
    u32 random_seed = 0;

    bool operator==(const CacheStyle&) const = default;
};

struct Geometry {
    u32 sets = 0; // a power of two
    u32 ways = 0;

    bool operator==(const Geometry&) const = default;
};

struct MachineConfig {
    CoreConfig core;
    CacheStyle style;
    Geometry icache;
    Geometry dcache;
    u32 miss_penalty_cycles = 0;
};

} // namespace pkbench::timing
