// Where RISC-V's state lies among the executor's registers. x1 to x31 have their own numbers.
#pragma once

#include "exec/cpu.hpp"

namespace pkbench::riscv {

constexpr u8 kRa = 1;
constexpr u8 kSp = 2;
constexpr u8 kT0 = 5;
constexpr u8 kA0 = 10;
constexpr u8 kA7 = 17;

constexpr u8 kDiscard = 32;     // takes what is written to x0, which is read as kZero
constexpr u8 kJumpTarget = 33;  // within one JALR
constexpr u8 kReservation = 34; // the address that LR reserved, plus 1, or else 0
constexpr u8 kMtvec = 35;       // the other CSRs that hold a value follow it

constexpr u8 source(u32 x) { return x == 0 ? kZero : static_cast<u8>(x); }
constexpr u8 destination(u32 x) { return x == 0 ? kDiscard : static_cast<u8>(x); }

} // namespace pkbench::riscv
