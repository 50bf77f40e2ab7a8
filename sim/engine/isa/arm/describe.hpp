// Describes an ARM or Thumb instruction to timing.
#pragma once

#include "isa/arm/instruction.hpp"
#include "trace/operation.hpp"

namespace pkbench::arm {

Operation describe(const Instruction& in);

} // namespace pkbench::arm
