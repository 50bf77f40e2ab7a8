// What an L1 asks of the rest of the memory system. None of it depends on how long anything takes.
#pragma once

#include "memory/stream.hpp"

namespace pkbench::timing {

// A store that goes past the L1 does so in aligned blocks of this size.
constexpr u32 kWriteBlockBytes = 16;

struct Request {
    enum class Kind : u8 {
        Fill,      // a demand miss, which the core waits for
        VictimHit, // a demand miss that the victim cache serves
        WriteMiss, // a store's miss that allocates nothing; its Writes follow
        Prefetch,
        FirstUse, // of a prefetched line, which may not have arrived
        WriteBack,
        Write,
    };

    Kind kind;
    Side side;
    u16 bytes;  // of a Write: a bit for each byte of its block
    u32 offset; // of the line or the block
    u32 slot;   // of a Prefetch or a FirstUse: where the L1 has the line
    Place place;

    [[nodiscard]] bool is_miss() const { return kind <= Kind::WriteMiss; }
};

} // namespace pkbench::timing
