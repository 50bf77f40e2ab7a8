// What the engine measures for one machine. docs/database.md defines each count.
#pragma once

#include <array>
#include <utility>

#include "base/integers.hpp"

namespace pkbench::timing {

struct Counters {
    u64 instructions = 0;
    u64 loads = 0;
    u64 stores = 0;
    u64 multiplies = 0;
    u64 branches = 0;
    u64 mispredicts = 0;
    u64 icache_misses = 0;
    u64 dcache_misses = 0;
    u64 writebacks = 0;
    u64 tlb_misses = 0;
    u64 stall_icache = 0;
    u64 stall_dcache = 0;
    u64 stall_tlb = 0;
    u64 stall_branch = 0;
    u64 stall_core = 0;
    u64 mix_alu = 0;
    u64 mix_multiply = 0;
    u64 mix_load = 0;
    u64 mix_store = 0;
    u64 mix_branch = 0;
};

constexpr auto kCounterFields = std::to_array<std::pair<const char*, u64 Counters::*>>({
    {"instructions", &Counters::instructions},
    {"loads", &Counters::loads},
    {"stores", &Counters::stores},
    {"multiplies", &Counters::multiplies},
    {"branches", &Counters::branches},
    {"mispredicts", &Counters::mispredicts},
    {"icache_misses", &Counters::icache_misses},
    {"dcache_misses", &Counters::dcache_misses},
    {"writebacks", &Counters::writebacks},
    {"tlb_misses", &Counters::tlb_misses},
    {"stall_icache", &Counters::stall_icache},
    {"stall_dcache", &Counters::stall_dcache},
    {"stall_tlb", &Counters::stall_tlb},
    {"stall_branch", &Counters::stall_branch},
    {"stall_core", &Counters::stall_core},
    {"mix_alu", &Counters::mix_alu},
    {"mix_multiply", &Counters::mix_multiply},
    {"mix_load", &Counters::mix_load},
    {"mix_store", &Counters::mix_store},
    {"mix_branch", &Counters::mix_branch},
});
static_assert(kCounterFields.size() * sizeof(u64) == sizeof(Counters));

} // namespace pkbench::timing
