// What a Cortex-M's traps mean, with a debugger attached and no exception ever taken.
#pragma once

#include <optional>

#include "isa/arm/instruction.hpp"

namespace pkbench {

// The call that the trap makes of the system, or nothing if it is where firmware halts. Firmware
// has nothing to exit to, so that is how it ends. Throws Fault.
std::optional<arm::Instruction> cortex_m_call(arm::Instruction trap, arm::Isa isa,
                                              bool is_firmware);

} // namespace pkbench
