// RV32I's and M's arithmetic, from the unprivileged manual. Each is a function of two words.
#pragma once

#include "isa/riscv/registers.hpp"

namespace pkbench::riscv {

// rd = function(rs1, rs2)
template <auto function>
struct WithRegister {
    void operator()(auto&& core, const Operands& op) const {
        core.set(op.rd, function(core.r(op.rn), core.r(op.rm)));
    }
};

// rd = function(rs1, immediate)
template <auto function>
struct WithImmediate {
    void operator()(auto&& core, const Operands& op) const {
        const auto x = core.r(op.rn);
        core.set(op.rd, function(x, decltype(x)(op.immediate)));
    }
};

template <auto holds>
struct Comparison {
    auto operator()(auto&& core, const Operands& op) const {
        return holds(core.r(op.rn), core.r(op.rm));
    }
};

auto as_signed(auto x) { return as<i32>(x); }
auto upper_word(auto doubleword) { return as<u32>(doubleword >> 32); }

inline constexpr auto kEqual = [](auto x, auto y) { return x == y; };
inline constexpr auto kUnequal = [](auto x, auto y) { return x != y; };
inline constexpr auto kLess = [](auto x, auto y) { return as_signed(x) < as_signed(y); };
inline constexpr auto kNotLess = [](auto x, auto y) { return as_signed(x) >= as_signed(y); };
inline constexpr auto kBelow = [](auto x, auto y) { return x < y; };
inline constexpr auto kNotBelow = [](auto x, auto y) { return x >= y; };

inline constexpr auto kSecond = [](auto /*x*/, auto y) { return y; };
inline constexpr auto kAdd = [](auto x, auto y) { return x + y; };
inline constexpr auto kSub = [](auto x, auto y) { return x - y; };
inline constexpr auto kAnd = [](auto x, auto y) { return x & y; };
inline constexpr auto kOr = [](auto x, auto y) { return x | y; };
inline constexpr auto kXor = [](auto x, auto y) { return x ^ y; };
inline constexpr auto kSlt = [](auto x, auto y) { return as<u32>(kLess(x, y)); };
inline constexpr auto kSltu = [](auto x, auto y) { return as<u32>(x < y); };
inline constexpr auto kSll = [](auto x, auto y) { return x << (y & 31); };
inline constexpr auto kSrl = [](auto x, auto y) { return x >> (y & 31); };
inline constexpr auto kSra = [](auto x, auto y) { return as<u32>(as_signed(x) >> (y & 31)); };

inline constexpr auto kMul = [](auto x, auto y) { return x * y; };
inline constexpr auto kMulh = [](auto x, auto y) {
    return upper_word(as<i64>(as_signed(x)) * as<i64>(as_signed(y)));
};
inline constexpr auto kMulhsu = [](auto x, auto y) {
    return upper_word(as<i64>(as_signed(x)) * as<i64>(y));
};
inline constexpr auto kMulhu = [](auto x, auto y) { return upper_word(as<u64>(x) * as<u64>(y)); };

// T is i32 or u32. A division by zero gives all ones, and leaves the dividend as the remainder.
template <class T>
inline constexpr auto kDiv = [](auto x, auto y) {
    return pick(y == 0, decltype(x)(~0U), as<u32>(quotient(as<T>(x), as<T>(y))));
};
template <class T>
inline constexpr auto kRem =
    [](auto x, auto y) { return x - (as<u32>(quotient(as<T>(x), as<T>(y))) * y); };

// rd = the CSR, which is in rs. It then becomes function(the CSR, rs1 or an immediate), in rm.
template <auto function>
struct CsrAccess {
    void operator()(auto&& core, const Operands& op) const {
        const auto old = core.r(op.rs);
        core.set(op.rm, function(old, core.r(op.rn) | op.immediate));
        core.set(op.rd, old);
    }
};

} // namespace pkbench::riscv
