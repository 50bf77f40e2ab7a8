// Turns a block of decoded instructions into ops.
#pragma once

#include <vector>

#include "exec/op.hpp"

namespace pkbench::arm {

constexpr u32 kMaxBlockOps = 8 * kMaxBlockInstructions;

// A block, as the executor and as its observers see it.
struct Decoded {
    std::vector<Instruction> instructions;
    Block operations;
};

// Appends the block's exits to `exits`. They point to `block`, which must stay where it is.
std::vector<Op> translate(const Decoded& block, std::vector<Exit>& exits);

} // namespace pkbench::arm
