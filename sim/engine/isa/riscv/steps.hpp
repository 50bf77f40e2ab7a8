// What timing and execution make of an instruction.
#pragma once

#include "isa/riscv/instruction.hpp"

namespace pkbench::riscv {

// Adds the instruction's operation and its steps. The caller adds any trap.
void add_instruction(const Instruction& in, u32 address, Extensions has, Decoded& block);

} // namespace pkbench::riscv
