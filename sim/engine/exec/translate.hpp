// Turns a block of decoded instructions into ops.
#pragma once

#include <vector>

#include "exec/op.hpp"

namespace pkbench::arm {

constexpr u32 kMaxBlockOps = 8 * kMaxBlockInstructions;

// Appends the block's exits to `exits`. They point to `block`, which must stay where it is.
std::vector<Op> translate(const Block& block, std::vector<Exit>& exits);

} // namespace pkbench::arm
