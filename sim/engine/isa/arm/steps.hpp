// Breaks an ARM or Thumb instruction into steps.
#pragma once

#include "exec/step.hpp"
#include "isa/arm/instruction.hpp"

namespace pkbench::arm {

// `marks_skips` is whether timing must be told of each instruction whose condition fails.
void add_steps(const Instruction& in, bool marks_skips, Decoded& block);

} // namespace pkbench::arm
