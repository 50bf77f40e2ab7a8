// The operations on integers that C++ has no operator for. An instruction's meaning uses only these
// and the operators, so that it also runs on symbols (fast/host_code/symbol.hpp) and on values with
// secret bits (base/tracked.hpp).
#pragma once

#include <bit>
#include <concepts>

#include "base/integers.hpp"

namespace pkbench {

// A conversion. To a byte or a halfword it goes on to a word, as arithmetic on it would.
template <class T>
constexpr auto as(std::integral auto x) {
    if constexpr (sizeof(T) < sizeof(i32) && !std::same_as<T, bool>) {
        return i32{static_cast<T>(x)};
    } else {
        return static_cast<T>(x);
    }
}

template <std::integral T>
constexpr T pick(bool condition, T if_true, T if_false) {
    return condition ? if_true : if_false;
}

constexpr u32 at_most(u32 x, u32 limit) { return x < limit ? x : limit; }
constexpr u32 rotate_right(u32 x, u32 amount) { return std::rotr(x, static_cast<int>(amount)); }
constexpr u32 leading_zeros(u32 x) { return static_cast<u32>(std::countl_zero(x)); }
constexpr u32 swap_bytes(u32 x) { return __builtin_bswap32(x); }

// `carry` is 0 or 1.
auto sum_with_carry(auto x, auto y, auto carry) { return x + y + carry; }
auto overflows_word(auto doubleword) { return doubleword != as<i64>(as<i32>(doubleword)); }

// Symbols lack these two, so an instruction that uses one stays with the interpreter.
// A division by zero gives 0, and the most negative word divided by -1 gives itself.
template <std::integral T>
constexpr T quotient(T x, T y) {
    return y == 0 ? 0 : static_cast<T>(i64{x} / y);
}
// Any function of words. The leak check takes all of its result as secret if any argument bit is.
auto opaque(auto function, std::integral auto... words) { return function(words...); }

// These take the words as signed.
inline bool sum_overflows(u32 x, u32 y) {
    i32 ignored = 0;
    return __builtin_add_overflow(static_cast<i32>(x), static_cast<i32>(y), &ignored);
}
inline bool difference_overflows(u32 x, u32 y) {
    i32 ignored = 0;
    return __builtin_sub_overflow(static_cast<i32>(x), static_cast<i32>(y), &ignored);
}

} // namespace pkbench
