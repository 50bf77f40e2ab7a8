// What execution hands to timing: a batch of the blocks run and the data they touched.
// A batch is a few kilobytes, and is overwritten by the next.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "isa/arm/instruction.hpp"

namespace pkbench {

// Straight-line code. Only the last instruction can branch.
using Block = std::vector<arm::Instruction>;
constexpr u32 kMaxBlockInstructions = 64;

// Lets timing read the instructions of a wrong path, which are never run.
class Code {
public:
    virtual ~Code() = default;
    [[nodiscard]] virtual std::optional<arm::Instruction> fetch(u32 address) const = 0;
};

enum class Flow : u8 { Sequential, Direct, Indirect };

// One way out of a block: a conditional branch has two. Addresses carry the Thumb bit.
struct Exit {
    const Block* block;
    const Code* code;
    u32 branch;       // the address of the block's last instruction
    u32 fall_through; // the address after it
    u32 target;       // of a direct branch, taken or not
    Flow flow;
    bool taken; // false too for a direct branch to the next instruction
    bool conditional;
    bool predictable; // false for a branch that the BTB never learns
};

// One run of one block.
struct Visit {
    u32 exit;
    u32 target; // 0 unless a branch was taken
};

// One touch of memory, within one aligned run of 16 bytes.
struct Access {
    u32 offset; // see Memory::offset
    u32 tag;    // tells when it happened

    // A data access's tag is its visit, then its instruction's index in the block, then the state
    // that it needs its line to be in: a byte of ones for held, and another for dirty.
    static constexpr u32 kVisitShift = 22;
    static constexpr u32 kHeld = 0x00ff;
    static constexpr u32 kDirty = 0xff00;
    static constexpr u32 tag_of(u32 index, bool store) {
        return index << 16 | (store ? kDirty : 0) | kHeld;
    }
    [[nodiscard]] u16 needs() const { return static_cast<u16>(tag); }
    [[nodiscard]] u32 visit() const { return tag >> kVisitShift; }
    [[nodiscard]] u32 index() const { return (tag >> 16) % kMaxBlockInstructions; }
};

constexpr u32 kBatchVisits = 512;
constexpr u32 kMaxAccessesPerInstruction = 6; // an unaligned transfer of 16 registers, and one more

struct Batch {
    std::span<const Exit> exits; // all that exist, by number
    std::span<const Visit> visits;
    std::span<const Access> data;
};

// Work that instructions did not do because their condition failed.
struct Skipped {
    u64 loads = 0;
    u64 stores = 0;
    u64 multiplies = 0;
};

} // namespace pkbench
