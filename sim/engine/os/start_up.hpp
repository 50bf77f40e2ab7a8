// What Linux sets up before a program's first instruction.
#pragma once

#include "os/system.hpp"

namespace pkbench::os {

constexpr u32 kUserHelpers = 0xffff0000;

// Lays out argv, the environment and the auxiliary vector, and returns the stack pointer.
u32 push_arguments(System& system);

// The page of routines through which ARMv5 code gets atomics and its thread pointer.
void map_user_helpers(Memory& memory);
void set_thread_pointer(Memory& memory, u32 pointer);

} // namespace pkbench::os
