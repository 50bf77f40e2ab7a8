// An instruction as timing sees it, whichever instruction set it came from.
#pragma once

#include <vector>

#include "base/integers.hpp"

namespace pkbench {

enum class Class : u8 {
    Alu,
    ShiftByRegister, // an ALU operation, one of whose operands is shifted by a register's amount
    Multiply,
    Load,
    Store,
    Swap,
    LoadMultiple,
    StoreMultiple,
    Preload,
    Branch, // does nothing else; a load or an ALU operation can branch too
    Trap,   // a system call, or an undefined instruction

    // Only a Cortex-M has the rest. Its doubleword transfers are multiple ones.
    MultiplyLong, // two words make a doubleword
    Divide,
    TableBranch,
    IfThen,
    Nop,
    Barrier, // flushes the pipeline
    System,  // special registers, and the barriers that only order data
    Float,
    FloatMultiplyAdd,
    FloatDivide, // or a square root
};

enum class Flow : u8 { Sequential, Direct, Indirect, Return };

// A set of registers: a bit for each general register, and one for the condition flags.
using Registers = u32;
constexpr u32 kPcBit = 15;
constexpr u32 kFlagsBit = 16;

// `next` and `target` are code pointers, whose bit 0 is the decoder's and is no part of the
// address.
struct Operation {
    u32 address = 0;
    u32 next = 0;   // the instruction after this one
    u32 target = 0; // of a direct branch
    u8 size = 0;    // in bytes
    Class kind = Class::Alu;
    Flow flow = Flow::Sequential;
    bool calls = false;       // it leaves a return address
    bool conditional = false; // the flags that its condition tests are not among `reads`

    Registers reads = 0;
    Registers writes = 0;
    Registers shifted = 0; // read through the shifter, by an immediate amount
    u32 float_reads = 0;   // a bit for each of the FPU's registers
    u32 float_writes = 0;

    // Of a multiply or a division on a Cortex-M.
    bool accumulates = false;
    bool is_signed = false;

    u8 loads = 0; // registers transferred
    u8 stores = 0;
    u8 transfer_bytes = 0;   // of each of those
    bool write_back = false; // it updates its base
    Registers base = 0;
    Registers index = 0;
    Registers listed = 0; // what a multiple transfer moves
    u64 addressing = 0;   // equal in two transfers that form an address alike, and are as wide

    [[nodiscard]] bool branches() const { return flow != Flow::Sequential; }
};

// Straight-line code. Only the last operation can branch or trap.
using Block = std::vector<Operation>;
constexpr u32 kMaxBlockInstructions = 64;

} // namespace pkbench
