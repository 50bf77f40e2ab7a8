// An instruction as the pipeline sees it: the micro-ops into which gem5 splits it.
#pragma once

#include <vector>

#include "trace/operation.hpp"

namespace pkbench::timing {

// The scoreboard has r0 to r14, the pc, the flags, and a copy of a base. A loaded pc waits in
// kLoadedPc for its jump.
constexpr u32 kLoadedPc = kPcBit;
constexpr u32 kBaseCopy = kFlagsBit + 1;
constexpr u32 kScoreboardSize = 18;

enum class Work : u8 { Alu, ShiftByRegister, Branch, Multiply, Load, LoadPair, Store };

// The three sets are masks of the scoreboard.
struct MicroOp {
    Work work = Work::Alu;
    u32 reads = 0;
    u32 writes = 0;
    u32 shifts = 0; // what it reads through the shifter, by an immediate amount
};

std::vector<MicroOp> micro_ops_of(const Operation& in);

} // namespace pkbench::timing
