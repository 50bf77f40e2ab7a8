// Which of the condition codes are secret. They are kept for each condition and not for each flag,
// since a secret byte is never higher than 255, although its C and its Z are both secret.
#pragma once

#include "base/tracked.hpp"
#include "exec/cpu.hpp"

namespace pkbench::leaks {

// A bit for each pair of opposite conditions, in the order of their encodings.
using Conditions = u32;
constexpr Conditions kZ = 1;
constexpr Conditions kC = 2;
constexpr Conditions kN = 4;
constexpr Conditions kV = 8;
constexpr Conditions kHigher = 16;
constexpr Conditions kAtLeast = 32;
constexpr Conditions kGreater = 64;
constexpr Conditions kFlags = kZ | kC | kN | kV;

constexpr Conditions tested_by(u32 condition) { return 1U << (condition / 2); }

// Where nothing more is known than which flags are secret.
constexpr Conditions from_flags(Conditions flags) {
    return flags | when((flags & (kC | kZ)) != 0, kHigher) |
           when((flags & (kN | kV)) != 0, kAtLeast) | when((flags & (kN | kV | kZ)) != 0, kGreater);
}

// From and to the top four bits of a status register.
constexpr Conditions from_status(u32 status) {
    return from_flags(when(bit(status, 31), kN) | when(bit(status, 30), kZ) |
                      when(bit(status, 29), kC) | when(bit(status, 28), kV));
}
constexpr u32 to_status(Conditions secret) {
    return when((secret & kN) != 0, 1U << 31) | when((secret & kZ) != 0, 1U << 30) |
           when((secret & kC) != 0, 1U << 29) | when((secret & kV) != 0, 1U << 28);
}

inline Conditions sign_and_zero(Bits x) {
    return when(bit(x.secret, 31), kN) | when((x == 0).secret != 0, kZ);
}

// After x + y + carry, which gave `sum`. Each condition is a threshold on the true sum.
[[gnu::noinline]] inline Conditions after_sum(Bits x, Bits y, Bits carry, Bits sum) {
    constexpr i64 kCarry = i64{1} << 32;
    const i64 least = i64{x.least()} + y.least() + carry.least();
    const i64 most = i64{x.most()} + y.most() + carry.most();
    // Flipping the signs puts signed numbers in unsigned order, and adds 2^32 to their sum.
    const Bits a = x ^ kSign;
    const Bits b = y ^ kSign;
    const i64 lowest = i64{a.least()} + b.least() + carry.least() - kCarry;
    const i64 highest = i64{a.most()} + b.most() + carry.most() - kCarry;
    const auto unsigned_spans = [&](i64 edge) { return (least < edge) & (most >= edge); };
    const auto signed_spans = [&](i64 edge) { return (lowest < edge) & (highest >= edge); };

    const bool reaches_zero = least == 0 || (least <= kCarry && most >= kCarry);
    const bool unequal = carry.least() == 1 && (x ^ ~y).least() != 0;
    return (sign_and_zero(sum) & ~when(unequal || !reaches_zero, kZ)) |
           when(unsigned_spans(kCarry), kC) | when(unsigned_spans(kCarry + 1), kHigher) |
           when(signed_spans(kSign) || signed_spans(-i64{kSign}), kV) |
           when(signed_spans(0), kAtLeast) | when(signed_spans(1), kGreater);
}

// The counterpart of Flags.
struct SecretFlags {
    const Flags& values;
    Conditions& secret;

    [[nodiscard]] Bits carry() const { return {values.carry(), when((secret & kC) != 0, 1)}; }
    [[nodiscard]] Truth pass(u32 condition) const {
        return {values.pass(condition), when((secret & tested_by(condition)) != 0, 1)};
    }
    [[nodiscard]] Bits nzcv() const { return {values.nzcv(), to_status(secret)}; }

    void set_nzcv(Bits word) const { secret = from_status(word.secret); }
    void set_nz(Bits x) const { secret = from_flags((secret & (kC | kV)) | sign_and_zero(x)); }
    void set_nz(Truth n, Truth z) const {
        secret =
            from_flags((secret & (kC | kV)) | when(n.secret != 0, kN) | when(z.secret != 0, kZ));
    }
    void set_nzc(Bits x, Bits carry) const {
        secret = from_flags((secret & kV) | when(carry.secret != 0, kC) | sign_and_zero(x));
    }

    [[nodiscard]] Bits add(Bits x, Bits y) const { return sum(x, y, 0); }
    [[nodiscard]] Bits subtract(Bits x, Bits y) const { return sum(x, ~y, 1); }
    [[nodiscard]] Bits add_with_carry(Bits x, Bits y) const { return sum(x, y, carry()); }

private:
    [[nodiscard]] Bits sum(Bits x, Bits y, Bits carry_in) const {
        const Bits result = x.plus(y, carry_in);
        secret =
            (x.secret | y.secret | carry_in.secret) == 0 ? 0 : after_sum(x, y, carry_in, result);
        return result;
    }
};

} // namespace pkbench::leaks
