// The ARM-specific parts of Linux: the EABI's system calls, the user helpers and signal frames.
#pragma once

#include "isa/arm/registers.hpp"
#include "os/process.hpp"

namespace pkbench::arm {

Cpu start_linux(os::Process& process);
// No signal may be delivered there, since the helpers must be atomic.
bool is_in_user_helper(const Cpu& cpu);

// Carries out the call that the registers describe, for the SVC at `address`.
void call_linux(os::Process& process, Cpu& cpu, u32 address);

// Acts on the signals that are due: the guest ends, or `cpu` enters their handlers.
void deliver_signals(os::Process& process, Cpu& cpu);
// Enters the SIGILL handler, for the instruction at cpu.next. False if there is none.
bool catch_undefined(os::Process& process, Cpu& cpu);
void leave_handler(os::Process& process, Cpu& cpu, bool has_information);

} // namespace pkbench::arm
