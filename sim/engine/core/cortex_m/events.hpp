// What a run of a block did that its code does not tell. With the block's exit and the pipeline's
// state, these settle its timing. Most runs have none.
#pragma once

#include <bit>
#include <span>
#include <vector>

#include "core/cortex_m/config.hpp"
#include "trace/batch.hpp"

namespace pkbench::timing::cortex_m {

struct Event {
    enum class Kind : u8 {
        Skipped,   // `value` has a bit for each instruction from `index` on
        Cycles,    // in execute
        Transfers, // their number, to RAM
        Table,     // their number, to flash at a computed address
        Literal,   // the address of a load from flash that is relative to the pc
        Absent,    // `value` has a bit for each of the block's lines from `index` on
        Read,      // how the view answers transfer `value >> 8` of a Table or Literal
        Exit,      // its number, which ends the run's events
    };
    // The low bits of a Read.
    static constexpr u32 kMissed = 1, kSameRow = 2, kSameLine = 4, kNextLine = 8;

    u32 value;
    Kind kind;
    u8 index = 0; // of the instruction in its block
    u16 view = 0; // of an Absent or a Read: see FlashView

    [[nodiscard]] u64 bits() const { return std::bit_cast<u64>(*this); }
};

// Finds the events that are the same on every machine with one model of core.
class Events {
public:
    struct Found {
        Event event;
        u32 visit;
        u32 address; // of a Table or Literal
    };

    // In order of visit, and ended by one that is past the last.
    const Found* find(const Batch& batch);

private:
    void find_skips(const Batch& batch);
    void find_cycles(const Batch& batch);
    void find_transfers(const Batch& batch);
    void merge();

    std::vector<Found> found_;
    std::vector<Found> more_;
    std::vector<Found> merged_;
};

// A load or store of a whole instruction, as the bus splits it.
[[nodiscard]] u32 count_transfers(const Operation& op, u32 address);
[[nodiscard]] u32 address_of_transfer(const Operation& op, u32 address, u32 transfer);

} // namespace pkbench::timing::cortex_m
