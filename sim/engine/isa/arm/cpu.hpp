// The user-mode architectural state.
#pragma once

#include <array>

#include "base/integers.hpp"

namespace pkbench::arm {

constexpr u8 kSp = 13;
constexpr u8 kLr = 14;
constexpr u8 kPc = 15;
constexpr u8 kZero = 16; // not architectural: always 0, for operands that are absent

// The condition flags, in the form that is cheapest to set.
struct Flags {
    i64 result = 1; // N is its sign, and Z is set if its low word is 0
    bool c = false;
    bool v = false;
    bool q = false;

    [[nodiscard]] bool n() const { return result < 0; }
    [[nodiscard]] bool z() const { return static_cast<u32>(result) == 0; }
    void set_nz(u32 value) { result = static_cast<i32>(value); }
    void set_nz(bool n, bool z) { result = (n ? -(i64{1} << 32) : 0) + (z ? 0 : 1); }

    // The odd conditions are the opposites of the even ones.
    template <u32 condition>
    [[nodiscard]] bool pass() const {
        const std::array holds{z(), c, n(), v, c > z(), n() == v, (n() == v) > z(), true};
        return holds[condition / 2] != bit(condition, 0);
    }
};

struct Cpu {
    // r[kPc] is valid only for an instruction that names it; `next` is the program counter.
    std::array<u32, 17> r{};
    u32 next = 0; // the next instruction's address, with bit 0 set in Thumb state
    Flags flags;
};

} // namespace pkbench::arm
