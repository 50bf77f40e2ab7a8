// What Linux sets up before a program's first instruction.
#pragma once

#include "os/system.hpp"

namespace pkbench::os {

// Lays out argv, the environment and the auxiliary vector, whose AT_HWCAP is `capabilities`. Gives
// the stack pointer.
u32 push_arguments(System& system, u32 capabilities);

// Writes to mapped memory, whatever its permissions.
void put_words(Memory& memory, u32 address, const std::vector<u32>& words);

} // namespace pkbench::os
