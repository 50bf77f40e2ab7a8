// A double holds any product of two floats exactly. It is also so much wider that rounding a
// quotient or a square root to it first cannot change the float that results. Only sums need more.
#include "isa/arm/semantics/ieee754.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace pkbench::arm {
namespace {

// The FPSCR's flags and modes.
constexpr u32 kInvalid = 1U << 0;
constexpr u32 kDivisionByZero = 1U << 1;
constexpr u32 kOverflow = 1U << 2;
constexpr u32 kUnderflow = 1U << 3;
constexpr u32 kInexact = 1U << 4;
constexpr u32 kInputDenormal = 1U << 7;
constexpr u32 kFlushToZeroBit = 24;
constexpr u32 kDefaultNanBit = 25;
constexpr u32 kAlternativeHalfBit = 26;

constexpr u32 kSign = 0x80000000;
constexpr u32 kInfinity = 0x7f800000;
constexpr u32 kQuiet = 0x00400000;
constexpr u32 kDefaultNan = kInfinity | kQuiet;

constexpr bool is_nan(u32 x) { return (x & ~kSign) > kInfinity; }
constexpr bool is_signalling(u32 x) { return is_nan(x) && (x & kQuiet) == 0; }

} // namespace

struct Ieee754::Format {
    int fraction_bits;
    int min_exponent;
    u32 sign;
    u32 infinity; // 0 if it has none
};

double Ieee754::unpack(u32 x) {
    if (bit(fpscr_, kFlushToZeroBit) && (x & kInfinity) == 0 && (x & ~kSign) != 0) {
        fpscr_ |= kInputDenormal;
        x &= kSign;
    }
    return std::bit_cast<float>(x);
}

u32 Ieee754::invalid() {
    fpscr_ |= kInvalid;
    return kDefaultNan;
}

// For a result that is not a number: the first signalling operand, or else the first quiet one.
// If no operand is a NaN, the operation itself was invalid.
u32 Ieee754::propagate(u32 first, u32 second, u32 third) {
    for (const auto is_chosen : {is_signalling, is_nan}) {
        for (const u32 x : {first, second, third}) {
            if (is_chosen(x)) {
                fpscr_ |= is_signalling(x) ? kInvalid : 0;
                return bit(fpscr_, kDefaultNanBit) ? kDefaultNan : x | kQuiet;
            }
        }
    }
    return invalid();
}

double Ieee754::to_integer(double value, Rounding rounding) {
    switch (rounding) {
    case Rounding::Nearest: return value - std::remainder(value, 1.0);
    case Rounding::Up: return std::ceil(value);
    case Rounding::Down: return std::floor(value);
    default: return std::trunc(value);
    }
}

// FPRound() in the manual.
u32 Ieee754::round(double value, Rounding rounding, const Format& format) {
    const u32 sign = std::signbit(value) ? format.sign : 0;
    if (value == 0 || std::isinf(value)) {
        return sign | (value == 0 ? 0 : format.infinity);
    }
    const bool tiny = std::ilogb(value) < format.min_exponent;
    if (tiny && format.sign == kSign && bit(fpscr_, kFlushToZeroBit)) {
        fpscr_ |= kUnderflow;
        return sign;
    }
    const int exponent = std::max(std::ilogb(value), format.min_exponent);
    const double scaled = std::ldexp(value, format.fraction_bits - exponent);
    const double rounded = to_integer(scaled, rounding);
    // The leading bit, and any carry out of the fraction, add themselves to the exponent.
    const u64 magnitude =
        (static_cast<u64>(exponent - format.min_exponent) << format.fraction_bits) +
        static_cast<u64>(std::abs(rounded));
    if (format.infinity == 0 && magnitude >= format.sign) {
        fpscr_ |= kInvalid;
        return sign | (format.sign - 1);
    }
    if (format.infinity != 0 && magnitude >= format.infinity) {
        fpscr_ |= kOverflow | kInexact;
        const Rounding away = sign == 0 ? Rounding::Up : Rounding::Down;
        return sign |
               (format.infinity - (rounding == Rounding::Nearest || rounding == away ? 0 : 1));
    }
    fpscr_ |= rounded == scaled ? 0 : kInexact | (tiny ? kUnderflow : 0);
    return sign | static_cast<u32>(magnitude);
}

u32 Ieee754::round(double value) { return round(value, mode(), {23, -126, kSign, kInfinity}); }

u32 Ieee754::sum(double x, double y) {
    const double total = x + y;
    if (total == 0) {
        const bool negative =
            std::signbit(x) == std::signbit(y) ? std::signbit(x) : mode() == Rounding::Down;
        return negative ? kSign : 0;
    }
    // Knuth's TwoSum finds what the double lost. Making its last bit odd keeps a trace of that.
    const double part = total - x;
    const double lost = (x - (total - part)) + (y - part);
    if (std::isfinite(total) && lost != 0 && std::bit_cast<u64>(total) % 2 == 0) {
        return round(std::nextafter(total, std::copysign(HUGE_VAL, lost)));
    }
    return round(total);
}

u32 Ieee754::add(u32 x, u32 y) {
    const double a = unpack(x);
    const double b = unpack(y);
    return std::isnan(a + b) ? propagate(x, y) : sum(a, b);
}

u32 Ieee754::subtract(u32 x, u32 y) { return add(x, is_nan(y) ? y : y ^ kSign); }

u32 Ieee754::multiply(u32 x, u32 y) {
    const double product = unpack(x) * unpack(y);
    return std::isnan(product) ? propagate(x, y) : round(product);
}

u32 Ieee754::divide(u32 x, u32 y) {
    const double dividend = unpack(x);
    const double quotient = dividend / unpack(y);
    fpscr_ |= std::isinf(quotient) && std::isfinite(dividend) ? kDivisionByZero : 0;
    return std::isnan(quotient) ? propagate(x, y) : round(quotient);
}

u32 Ieee754::square_root(u32 x) {
    const double value = unpack(x);
    return value >= 0 ? round(std::sqrt(value)) : propagate(x, 0);
}

u32 Ieee754::fused_multiply_add(u32 addend, u32 x, u32 y) {
    const double a = unpack(addend);
    const double product = unpack(x) * unpack(y);
    if (std::isnan(product) && !is_nan(x) && !is_nan(y) && !is_signalling(addend)) {
        return invalid();
    }
    return std::isnan(a + product) ? propagate(addend, x, y) : sum(a, product);
}

u32 Ieee754::compare(u32 x, u32 y, bool quiet_nan_is_invalid) {
    const double a = unpack(x);
    const double b = unpack(y);
    if (std::isunordered(a, b)) {
        fpscr_ |= quiet_nan_is_invalid || is_signalling(x) || is_signalling(y) ? kInvalid : 0;
        return 0b0011;
    }
    if (a == b) {
        return 0b0110;
    }
    return a < b ? 0b1000 : 0b0010;
}

u32 Ieee754::from_fixed(u32 x, FixedPoint format) {
    const double value = format.is_signed
                             ? static_cast<double>(static_cast<i32>(sign_extend(x, format.width)))
                             : bits(x, format.width - 1, 0);
    return round(std::ldexp(value, -format.fraction_bits),
                 format.uses_mode ? mode() : Rounding::Nearest, {23, -126, kSign, kInfinity});
}

u32 Ieee754::to_fixed(u32 x, FixedPoint format) {
    const double value = std::ldexp(unpack(x), format.fraction_bits);
    if (std::isnan(value)) {
        invalid();
        return 0;
    }
    const double limit = std::ldexp(1, format.width - (format.is_signed ? 1 : 0));
    const double rounded =
        std::isinf(value) ? value : to_integer(value, format.uses_mode ? mode() : Rounding::Zero);
    const double result = std::clamp(rounded, format.is_signed ? -limit : 0, limit - 1);
    if (result != value) {
        fpscr_ |= result != rounded ? kInvalid : kInexact;
    }
    return static_cast<u32>(static_cast<i64>(result));
}

u32 Ieee754::from_half(u32 x) {
    const u32 sign = bit(x, 15) ? kSign : 0;
    const auto exponent = static_cast<int>(bits(x, 14, 10));
    const u32 fraction = bits(x, 9, 0);
    if (exponent == 31 && !bit(fpscr_, kAlternativeHalfBit)) {
        const u32 special = sign | kInfinity | fraction << 13;
        return fraction == 0 ? special : propagate(special, 0);
    }
    const u32 significand = fraction | (exponent == 0 ? 0 : 1U << 10);
    return sign | round(std::ldexp(significand, std::max(exponent, 1) - 25));
}

u32 Ieee754::to_half(u32 x) {
    constexpr u32 kHalfSign = 0x8000;
    constexpr u32 kHalfInfinity = 0x7c00;
    const bool alternative = bit(fpscr_, kAlternativeHalfBit);
    const double value = unpack(x);
    if (alternative && !std::isfinite(value)) {
        invalid();
        return ((x >> 16) & kHalfSign) | (is_nan(x) ? 0 : kHalfSign - 1);
    }
    if (is_nan(x)) {
        const u32 nan = propagate(x, 0);
        return ((nan >> 16) & kHalfSign) | kHalfInfinity | bits(nan, 22, 13);
    }
    return round(value, mode(), {10, -14, kHalfSign, alternative ? 0 : kHalfInfinity});
}

} // namespace pkbench::arm
