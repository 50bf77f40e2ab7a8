// Zkne, Zknd and Zknh, from the scalar cryptography manual. AES's field and S-box are FIPS 197's.
#pragma once

#include <array>

#include "isa/riscv/semantics/bits.hpp"

namespace pkbench::riscv {

// Modulo x^8 + x^4 + x^3 + x + 1.
constexpr u32 field_product(u32 x, u32 y) {
    u64 product = carryless_product(x, y);
    for (u32 place = 14; place >= 8; --place) {
        product ^= (product >> place) * (0x11bU << (place - 8));
    }
    return static_cast<u32>(product);
}

// For each byte, the column that the S-box and then the mixing make of it. `factors` has the
// mixing's four, of which 1 alone is the last round's.
template <bool inverse, u32 factors>
inline constexpr std::array<u32, 256> kAesColumns = [] {
    std::array<u32, 256> columns{};
    const auto enter = [&](u32 byte, u32 reciprocal) {
        const u64 rotations = carryless_product(reciprocal, 0b11111);
        const u32 boxed = ((rotations ^ (rotations >> 8)) & 0xff) ^ 0x63;
        for (u32 at = 0; at < 32; at += 8) {
            columns[inverse ? boxed : byte] |=
                field_product(inverse ? byte : boxed, (factors >> at) & 0xff) << at;
        }
    };
    enter(0, 0);
    // The powers of 3 are all the other bytes, and 0xf6 is its reciprocal.
    for (u32 power = 0, byte = 1, reciprocal = 1; power < 255; ++power) {
        enter(byte, reciprocal);
        byte = field_product(byte, 3);
        reciprocal = field_product(reciprocal, 0xf6);
    }
    return columns;
}();
constexpr u32 kMixes = 0x03010102;
constexpr u32 kUnmixes = 0x0b0d090e;

// The immediate chooses a byte of rs2. Its column is turned to that place, and added to rs1.
template <bool inverse, u32 factors>
struct Aes {
    void operator()(auto&& core, const Operands& op) const {
        const u32 places = 8 * (op.immediate % 4);
        const auto look_up = [](u32 byte) { return kAesColumns<inverse, factors>[byte]; };
        const auto column = opaque(look_up, (core.r(op.rm) >> places) & 0xff);
        const auto reach = column & (factors == 1 ? 0xff : ~0U);
        core.set(op.rd, core.r(op.rn) ^ rotate_right(reach, (32 - places) % 32));
    }
};

inline constexpr auto kSha256Sig0 = [](auto x, auto /*y*/) {
    return rotate_right(x, 7) ^ rotate_right(x, 18) ^ (x >> 3);
};
inline constexpr auto kSha256Sig1 = [](auto x, auto /*y*/) {
    return rotate_right(x, 17) ^ rotate_right(x, 19) ^ (x >> 10);
};
inline constexpr auto kSha256Sum0 = [](auto x, auto /*y*/) {
    return rotate_right(x, 2) ^ rotate_right(x, 13) ^ rotate_right(x, 22);
};
inline constexpr auto kSha256Sum1 = [](auto x, auto /*y*/) {
    return rotate_right(x, 6) ^ rotate_right(x, 11) ^ rotate_right(x, 25);
};

// Each gives one half of the result, from that half of the doubleword, x, and the other, y.
inline constexpr auto kSha512Sig0h = [](auto x, auto y) {
    return (x >> 1) ^ (x >> 7) ^ (x >> 8) ^ (y << 31) ^ (y << 24);
};
inline constexpr auto kSha512Sig0l = [](auto x, auto y) { return kSha512Sig0h(x, y) ^ (y << 25); };
inline constexpr auto kSha512Sig1h = [](auto x, auto y) {
    return (x << 3) ^ (x >> 6) ^ (x >> 19) ^ (y >> 29) ^ (y << 13);
};
inline constexpr auto kSha512Sig1l = [](auto x, auto y) { return kSha512Sig1h(x, y) ^ (y << 26); };
inline constexpr auto kSha512Sum0r = [](auto x, auto y) {
    return (x << 25) ^ (x << 30) ^ (x >> 28) ^ (y >> 7) ^ (y >> 2) ^ (y << 4);
};
inline constexpr auto kSha512Sum1r = [](auto x, auto y) {
    return (x << 23) ^ (x >> 14) ^ (x >> 18) ^ (y >> 9) ^ (y << 18) ^ (y << 14);
};

} // namespace pkbench::riscv
