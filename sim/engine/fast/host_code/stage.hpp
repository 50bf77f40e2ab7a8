// Works out what a block's steps do, by running their meanings on symbols.
#pragma once

#include <span>

#include "exec/instruction_set.hpp"
#include "fast/host_code/graph.hpp"

namespace pkbench::host_code {

// The plan leaves to the interpreter at a rare instruction, and at any access that is not plain.
Plan stage(std::span<const Op> ops, std::span<const Step> steps,
           const InstructionSet::Traits& traits);

} // namespace pkbench::host_code
