// An instruction as the pipeline sees it: the micro-ops into which gem5 splits it.
#pragma once

#include <vector>

#include "isa/arm/instruction.hpp"

namespace pkbench::timing {

// The scoreboard has r0 to r14, and then these. A loaded pc waits in kLoadedPc for its jump.
constexpr u32 kLoadedPc = 15;
constexpr u32 kFlags = 16;
constexpr u32 kBaseCopy = 17;
constexpr u32 kScoreboardSize = 18;

enum class Work : u8 { Alu, ShiftByRegister, Branch, Multiply, Load, LoadPair, Store };

// The three sets are masks of the scoreboard.
struct MicroOp {
    Work work = Work::Alu;
    u32 reads = 0;
    u32 writes = 0;
    u32 shifts = 0; // what it reads through the shifter, by an immediate amount
};

std::vector<MicroOp> micro_ops_of(const arm::Instruction& in);

} // namespace pkbench::timing
