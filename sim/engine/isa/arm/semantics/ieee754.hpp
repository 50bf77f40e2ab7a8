// Floating-point arithmetic as the ARMv7-M manual's pseudocode defines it (section A2.5), with
// every rounding mode and status flag. It never reads or changes the host's own.
#pragma once

#include "base/integers.hpp"

namespace pkbench::arm {

// The integer side of a conversion.
struct FixedPoint {
    u8 width;
    u8 fraction_bits;
    bool is_signed;
    bool uses_mode; // otherwise it rounds to the nearest float, and towards zero from one
};

// Takes and gives bit patterns. Obeys the FPSCR's modes, and sets its cumulative flags.
class Ieee754 {
public:
    explicit Ieee754(u32& fpscr) : fpscr_(fpscr) {}

    u32 add(u32 x, u32 y);
    u32 subtract(u32 x, u32 y);
    u32 multiply(u32 x, u32 y);
    u32 divide(u32 x, u32 y);
    u32 square_root(u32 x);
    u32 fused_multiply_add(u32 addend, u32 x, u32 y);
    // Gives NZCV.
    u32 compare(u32 x, u32 y, bool quiet_nan_is_invalid);

    u32 from_fixed(u32 x, FixedPoint format);
    u32 to_fixed(u32 x, FixedPoint format);
    u32 from_half(u32 x);
    u32 to_half(u32 x);

private:
    enum class Rounding : u8 { Nearest, Up, Down, Zero };
    struct Format;

    [[nodiscard]] Rounding mode() const { return static_cast<Rounding>(bits(fpscr_, 23, 22)); }
    double unpack(u32 x);
    u32 invalid();
    u32 propagate(u32 first, u32 second, u32 third = 0);
    u32 sum(double x, double y);
    u32 round(double value, Rounding rounding, const Format& format);
    u32 round(double value);
    static double to_integer(double value, Rounding rounding);

    u32& fpscr_;
};

} // namespace pkbench::arm
