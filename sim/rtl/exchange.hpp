// What the harness and Python share. backends/rtl/harness.py repeats these layouts.
#pragma once

#include <array>

#include "pins.hpp"

namespace pkbench::rtl {

struct CacheSettings {
    u32 bytes; // 0 if the harness puts no cache on this port
    u32 ways;
    u32 line_bytes;
    u32 is_lru; // or else FIFO
    u32 line_cycles;
};

struct Settings {
    u32 is_wishbone;
    u32 inhibits_counters;
    u32 own_data_cache_bytes;
    u32 wait_states;
    u32 latency; // this and the next are Wishbone's
    u32 beat_cycles;
    CacheSettings icache;
    CacheSettings dcache;
    std::array<u32, 2> markers; // odd if there are none
    u32 traces;                 // a bit for each kind of event to keep
};

// Since the program's start, without the stub.
struct Counts {
    u64 cycles;
    u64 instructions;
    u64 icache_misses;
    u64 dcache_misses;
    u64 writebacks;
    u64 loads;
    u64 stores;
    u64 multiplies;
    u64 branches;
};

struct Event {
    // NOLINTNEXTLINE(performance-enum-size): Python reads it as a word
    enum Kind : u32 { Retired, Fetch, Load, Store, FetchAnswer, DataAnswer };
    Kind kind;
    u32 address;
    u64 cycle;
};

// Why the harness has handed control back.
enum class Pause : u32 { // NOLINT(performance-enum-size): Python reads it as a word
    Poll,
    NeedsPage,    // the one with `address`, for which Python must call pkbench_map
    NeedsToWrite, // likewise
    Trap,         // the stub waits for `registers` and `pc`
    Marker,       // the next instruction is at `address`
    CounterRead,  // the last instruction read the low word of mcycle
    BadAccess,    // of `address`
    AtRest,       // the last instruction is a jump to itself
    Stuck,        // no instruction has retired for a long time
};

struct State {
    Counts counts;
    std::array<u32, 32> registers;
    u32 pc;
    u32 cause;
    u32 address;
    u32 last_pc;
};

} // namespace pkbench::rtl
