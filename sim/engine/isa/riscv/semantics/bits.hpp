// Zba, Zbb, Zbc, Zbs, Zbkb, Zbkc and Zbkx. A function of one word ignores its second.
#pragma once

#include "isa/riscv/semantics/integer.hpp"

namespace pkbench::riscv {

template <u32 places>
inline constexpr auto kShiftAdd = [](auto x, auto y) { return (x << places) + y; };

inline constexpr auto kAndn = [](auto x, auto y) { return x & ~y; };
inline constexpr auto kOrn = [](auto x, auto y) { return x | ~y; };
inline constexpr auto kXnor = [](auto x, auto y) { return ~(x ^ y); };
inline constexpr auto kMin = [](auto x, auto y) { return pick(kLess(x, y), x, y); };
inline constexpr auto kMax = [](auto x, auto y) { return pick(kLess(x, y), y, x); };
inline constexpr auto kMinu = [](auto x, auto y) { return pick(x < y, x, y); };
inline constexpr auto kMaxu = [](auto x, auto y) { return pick(x < y, y, x); };
inline constexpr auto kRor = [](auto x, auto y) { return rotate_right(x, y & 31); };
inline constexpr auto kRol = [](auto x, auto y) { return kRor(x, 32 - y); };

template <class T>
inline constexpr auto kExtend = [](auto x, auto /*y*/) { return as<u32>(as<T>(x)); };
inline constexpr auto kRev8 = [](auto x, auto /*y*/) { return swap_bytes(x); };
inline constexpr auto kClz = [](auto x, auto /*y*/) { return leading_zeros(x); };
inline constexpr auto kCtz = [](auto x, auto /*y*/) { return 32 - leading_zeros(~x & (x - 1)); };

// Counts in pairs of bits, then in nibbles and bytes. The product sums the bytes.
inline constexpr auto kCpop = [](auto x, auto /*y*/) {
    const auto pairs = (x & 0x55555555) + ((x >> 1) & 0x55555555);
    const auto nibbles = (pairs & 0x33333333) + ((pairs >> 2) & 0x33333333);
    return (((nibbles + (nibbles >> 4)) & 0x0f0f0f0f) * 0x01010101) >> 24;
};

// A byte's top bit is set, by itself or by a carry, unless the byte is 0.
inline constexpr auto kOrcB = [](auto x, auto /*y*/) {
    const auto tops = (((x & 0x7f7f7f7f) + 0x7f7f7f7f) | x) & 0x80808080;
    return tops | (tops - (tops >> 7));
};

auto single_bit(auto index) { return kSll(decltype(index)(1), index); }
inline constexpr auto kBclr = [](auto x, auto y) { return x & ~single_bit(y); };
inline constexpr auto kBset = [](auto x, auto y) { return x | single_bit(y); };
inline constexpr auto kBinv = [](auto x, auto y) { return x ^ single_bit(y); };
inline constexpr auto kBext = [](auto x, auto y) { return kSrl(x, y) & 1; };

inline constexpr auto kPack = [](auto x, auto y) { return (x & 0xffff) | (y << 16); };
inline constexpr auto kPackh = [](auto x, auto y) { return (x & 0xff) | ((y & 0xff) << 8); };

// Exchanges the bits of `mask` with those `places` above them.
auto exchange(auto x, u32 mask, u32 places) {
    return (x & ~(mask | mask << places)) | ((x & mask) << places) | ((x >> places) & mask);
}
inline constexpr auto kBrev8 = [](auto x, auto /*y*/) {
    return exchange(exchange(exchange(x, 0x55555555, 1), 0x33333333, 2), 0x0f0f0f0f, 4);
};
inline constexpr auto kZip = [](auto x, auto /*y*/) {
    return exchange(exchange(exchange(exchange(x, 0xff00, 8), 0xf000f0, 4), 0x0c0c0c0c, 2),
                    0x22222222, 1);
};
inline constexpr auto kUnzip = [](auto x, auto /*y*/) {
    return exchange(exchange(exchange(exchange(x, 0x22222222, 1), 0x0c0c0c0c, 2), 0xf000f0, 4),
                    0xff00, 8);
};

// Each field of `indices` chooses a field of `table`, or 0 if there is none of that number.
template <u32 width>
inline constexpr auto kXperm = [](auto table, auto indices) {
    constexpr u32 kField = (1U << width) - 1;
    const decltype(table) zero(0);
    auto result = zero;
    for (u32 at = 0; at < 32; at += width) {
        const auto index = (indices >> at) & kField;
        result =
            result | (pick(index < 32 / width, kSrl(table, index * width) & kField, zero) << at);
    }
    return result;
};

constexpr u64 carryless_product(u32 x, u32 y) {
    u64 product = 0;
    for (; y != 0; y &= y - 1) {
        product ^= u64{x} << std::countr_zero(y);
    }
    return product;
}
// 32 bits of the product, from bit `low` up.
template <u32 low>
inline constexpr auto kClmul =
    [](auto x, auto y) { return as<u32>(opaque(carryless_product, x, y) >> low); };

} // namespace pkbench::riscv
