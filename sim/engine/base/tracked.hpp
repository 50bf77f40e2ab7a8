// A number, and which of its bits are secret. These are the leak check's rules for the operators
// and for base/primitives.hpp: a bit of a result is public only if it would be the same whatever
// the secret bits of the operands were.
#pragma once

#include <algorithm>

#include "base/primitives.hpp"

namespace pkbench::leaks {

constexpr u32 kAll = ~0U;
constexpr u32 kSign = 1U << 31;

constexpr u32 when(bool holds, u32 mask) { return (0 - static_cast<u32>(holds)) & mask; }
// The highest bit that is set, and all below it.
constexpr u64 smeared(u64 x) { return x == 0 ? 0 : ~u64{0} >> std::countl_zero(x); }

// T is bool, or a word or doubleword with or without a sign.
template <class T>
struct Tracked {
    using Mask = std::conditional_t<sizeof(T) == sizeof(u64), u64, u32>;
    using Truth = Tracked<bool>;
    static constexpr u32 kWidth = 8 * sizeof(Mask);

    T value;
    Mask secret;

    Tracked(T number = T{}, Mask mask = 0) : value(number), secret(mask) {}

    // The value's bits, with the secret ones all cleared or all set.
    [[nodiscard]] Mask least() const { return raw() & ~secret; }
    [[nodiscard]] Mask most() const { return raw() | secret; }

    // A public 0 hides the other operand's bit from AND, and a public 1 hides it from OR.
    friend Tracked operator&(Tracked x, Tracked y) {
        return of(x.raw() & y.raw(), (x.secret | y.secret) & x.most() & y.most());
    }
    friend Tracked operator|(Tracked x, Tracked y) {
        return of(x.raw() | y.raw(), (x.secret | y.secret) & ~(x.least() | y.least()));
    }
    friend Tracked operator^(Tracked x, Tracked y) {
        return of(x.raw() ^ y.raw(), x.secret | y.secret);
    }
    Tracked operator~() const { return of(~raw(), secret); }
    Truth operator!() const { return {!value, secret}; }

    // Carries only grow with the operands, so the two extreme sums show all that can change.
    [[nodiscard]] Tracked plus(Tracked y, Tracked carry) const {
        const Mask extremes =
            (least() + y.least() + carry.least()) ^ (most() + y.most() + carry.most());
        return of(raw() + y.raw() + carry.raw(), secret | y.secret | extremes);
    }
    friend Tracked operator+(Tracked x, Tracked y) { return x.plus(y, 0); }
    friend Tracked operator-(Tracked x, Tracked y) { return x.plus(~y, 1); }

    // The factors' trailing zeros bound the secret bits below, and their extremes bound them above.
    friend Tracked operator*(Tracked x, Tracked y) {
        const int lowest =
            std::min(std::countr_zero(u64{x.secret}) + std::countr_zero(u64{y.most()}),
                     std::countr_zero(u64{y.secret}) + std::countr_zero(u64{x.most()}));
        const bool may_be_negative = u64{x.most() | y.most()} >> 32 != 0;
        const u64 extremes = (u64{x.least()} * y.least()) ^ (u64{x.most()} * y.most());
        const u64 reach = may_be_negative ? ~u64{0} : smeared(extremes);
        return of(x.raw() * y.raw(), lowest < 64 ? reach >> lowest << lowest : 0);
    }

    // For a shift or a rotation, which does to the secret bits what it does to the value.
    [[nodiscard]] Tracked moved(Tracked<u32> by, auto move) const {
        const u32 amount = by.value % kWidth;
        return {move(value, amount), by.secret == 0
                                         ? static_cast<Mask>(move(static_cast<T>(secret), amount))
                                         : moved_by_any(*this, amount, by.secret % kWidth, move)};
    }
    Tracked operator<<(Tracked<u32> by) const {
        return moved(by, [](T x, u32 amount) -> T { return x << amount; });
    }
    Tracked operator>>(Tracked<u32> by) const {
        return moved(by, [](T x, u32 amount) -> T { return x >> amount; });
    }

    // Two numbers are unequal, whatever their secrets, if a public bit tells them apart.
    Truth operator==(Tracked y) const {
        const Tracked difference = *this ^ y;
        return {value == y.value, when(difference.secret != 0 && difference.least() == 0, 1)};
    }
    Truth operator!=(Tracked y) const { return !(*this == y); }
    Truth operator<(Tracked y) const {
        // Flipping the signs puts signed numbers in unsigned order.
        const Tracked sign = of(std::is_signed_v<T> ? Mask{1} << (kWidth - 1) : 0, 0);
        const Tracked a = *this ^ sign;
        const Tracked b = y ^ sign;
        return {value < y.value, when((a.least() < b.most()) != (a.most() < b.least()), 1)};
    }
    Truth operator>(Tracked y) const { return y < *this; }
    Truth operator>=(Tracked y) const { return !(*this < y); }

private:
    [[nodiscard]] Mask raw() const { return static_cast<Mask>(value); }
    static Tracked of(u64 number, u64 mask) {
        return {static_cast<T>(number), static_cast<Mask>(mask)};
    }

    // Tries each amount that the secret bits `unknown` could give.
    [[gnu::noinline]] static Mask moved_by_any(Tracked x, u32 amount, u32 unknown, auto move) {
        Mask found = 0;
        for (u32 change = unknown;; change = (change - 1) & unknown) {
            found |= static_cast<Mask>(move(static_cast<T>(x.secret), amount ^ change) |
                                       (move(x.value, amount ^ change) ^ move(x.value, amount)));
            if (change == 0 || found == ~Mask{0}) {
                return found;
            }
        }
    }
};

using Bits = Tracked<u32>;
using Truth = Tracked<bool>;

template <class T, class From>
auto as(Tracked<From> x) {
    static_assert(!std::same_as<T, bool>, "compare it with 0");
    using Result = Tracked<decltype(pkbench::as<T>(x.value))>;
    return Result(pkbench::as<T>(x.value),
                  static_cast<typename Result::Mask>(pkbench::as<T>(static_cast<From>(x.secret))));
}

// `x`, which a secret has chosen over `other`.
template <class T>
Tracked<T> either(Tracked<T> x, Tracked<T> other) {
    return {x.value, (x ^ other).most()};
}

template <class T>
Tracked<T> pick(Truth condition, Tracked<T> if_true, Tracked<T> if_false) {
    const Tracked<T> chosen = condition.value ? if_true : if_false;
    return {chosen.value, condition.secret != 0 ? either(if_true, if_false).secret : chosen.secret};
}

inline Bits at_most(Bits x, u32 limit) {
    const Bits result = pick(x > limit, Bits(limit), x);
    return {result.value, result.secret & static_cast<u32>(smeared(limit))};
}
inline Bits rotate_right(Bits x, Bits amount) {
    return x.moved(amount, [](u32 word, u32 by) { return pkbench::rotate_right(word, by); });
}
inline Bits leading_zeros(Bits x) {
    const u32 extremes = pkbench::leading_zeros(x.least()) ^ pkbench::leading_zeros(x.most());
    return {pkbench::leading_zeros(x.value), static_cast<u32>(smeared(extremes))};
}
inline Bits swap_bytes(Bits x) {
    return {pkbench::swap_bytes(x.value), pkbench::swap_bytes(x.secret)};
}
inline Bits sum_with_carry(Bits x, Bits y, Bits carry) { return x.plus(y, carry); }
inline Truth overflows_word(Tracked<i64> x) {
    return {pkbench::overflows_word(x.value), when(x.secret >> 31 != 0, 1)};
}

// A quotient of numbers that cannot be negative is no longer than the greatest that they can give.
template <class T>
Tracked<T> quotient(Tracked<T> x, Tracked<T> y) {
    const bool may_be_negative = std::is_signed_v<T> && bit(x.most() | y.most(), 31);
    const u32 greatest = may_be_negative ? kAll : x.most() / std::max(y.least(), 1U);
    return {pkbench::quotient(x.value, y.value),
            when((x.secret | y.secret) != 0, static_cast<u32>(smeared(greatest)))};
}

template <class... T>
auto opaque(auto function, Tracked<T>... words) {
    using Result = Tracked<decltype(function(words.value...))>;
    return Result(function(words.value...),
                  (words.secret | ...) != 0 ? ~typename Result::Mask{0} : 0);
}

} // namespace pkbench::leaks
