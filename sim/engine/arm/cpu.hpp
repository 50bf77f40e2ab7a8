// The user-mode architectural state.
#pragma once

#include <array>

#include "base/integers.hpp"

namespace pkbench::arm {

constexpr u8 kSp = 13;
constexpr u8 kLr = 14;
constexpr u8 kPc = 15;
constexpr u8 kZero = 16; // not architectural: always 0, for operands that are absent

// The condition flags, as CPSR[31:28].
constexpr u32 kN = 8;
constexpr u32 kZ = 4;
constexpr u32 kC = 2;
constexpr u32 kV = 1;

struct Cpu {
    // r[kPc] is valid only for an instruction that names it; `next` is the program counter.
    std::array<u32, 17> r{};
    u32 next = 0; // the next instruction's address, with bit 0 set in Thumb state
    u32 nzcv = 0;
    bool q = false;
};

} // namespace pkbench::arm
