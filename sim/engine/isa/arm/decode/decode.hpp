// Decodes ARMv5TE, and ARMv7-M and ARMv7E-M with the Cortex-M4's FPU. What the manuals call
// unpredictable decodes as Undefined, so that it fails the run.
#pragma once

#include <string>

#include "isa/arm/instruction.hpp"

namespace pkbench::arm {

constexpr bool starts_wide_instruction(u32 half) { return half >= 0xe800; }

Instruction decode_arm(u32 address, u32 word);
// `following` is the next halfword: the two halves of BL and BLX are one instruction.
Instruction decode_thumb(u32 address, u32 half, u32 following);
// `it_state` is ITSTATE. What `isa` lacks is Undefined.
Instruction decode_thumb2(u32 address, u32 half, u32 following, u8 it_state, Isa isa);

// Names an instruction that decoded as Undefined, and says what is wrong with it.
std::string why_undefined(const Instruction& in, Isa isa);

} // namespace pkbench::arm
