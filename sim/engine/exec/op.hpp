// Predecoded operations, and the state that they run against.
#pragma once

#include <cstring>

#include "exec/memory.hpp"
#include "trace/batch.hpp"

namespace pkbench::arm {

struct Op;
struct Context;

// Each handler ends by calling the next, so its arguments stay in host registers.
using Handler = void (*)(const Op* op, Context* context, Access* trace, u8* memory, u32 visit_tag);

struct Op {
    Handler handler = nullptr;
    // Or a shift's amount; or, for a direct exit, the distance in bytes to its target's first op.
    u32 immediate = 0;
    u32 address = 0; // of the instruction; for an exit, the exit's number
    u8 rd = kZero;
    u8 rn = kZero;
    u8 rm = kZero;
    u8 rs = kZero;
    u32 tag = 0; // see Access; for a direct exit, see Visit::target
};

// Why the chain of handlers returned.
enum class Stop : u8 { BatchFull, Unlinked, Indirect, SupervisorCall };

struct Context {
    struct Jump {
        u32 address = 0;
        const Op* first = nullptr;
    };
    static constexpr u32 kJumps = 4096;
    static constexpr u32 jump_slot(u32 address) { return (address >> 2) % kJumps; }

    // An empty slot holds an address that belongs in another.
    void forget_jumps() {
        jumps.fill({});
        jumps[jump_slot(0)].address = 4;
    }

    Cpu cpu;
    u32 end_tag = 0; // the batch ends when the visit tag reaches this
    u32 lowest_sp = 0;
    u32 stack_limit = 0;
    Skipped skipped;
    Memory* memory = nullptr;

    Stop stop = Stop::BatchFull;
    const Op* stopped_at = nullptr;
    Access* trace_end = nullptr;
    u32 visit_count = 0;

    std::array<Visit, kBatchVisits> visits{};
    std::array<Jump, kJumps> jumps{};
};

// What an instruction sees. By the time it loads or stores, the address has been checked.
struct Core {
    Cpu& cpu;
    u8* memory;

    [[nodiscard]] u32& r(u32 index) const { return cpu.r[index]; }
    [[nodiscard]] u32 carry() const { return cpu.flags.c ? 1 : 0; }

    template <class T>
    [[nodiscard]] T load(u32 address) const {
        T value;
        std::memcpy(&value, memory + Memory::offset(address), sizeof value);
        return value;
    }
    template <class T>
    void store(u32 address, T value) const {
        std::memcpy(memory + Memory::offset(address), &value, sizeof value);
    }
};

static_assert(std::endian::native == std::endian::little);

} // namespace pkbench::arm
