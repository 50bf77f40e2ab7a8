// A row of the encoding tables in the ARMv7-M Architecture Reference Manual, chapters A5 and A6.
#pragma once

#include <span>
#include <stdexcept>
#include <string_view>

#include "isa/arm/instruction.hpp"

namespace pkbench::arm::thumb2 {

// The lettered fields of one encoding. The pieces of a field are joined from left to right.
class Fields {
public:
    Fields(std::string_view pattern, u32 word) : pattern_(pattern), word_(word) {}

    [[nodiscard]] bool has(char letter) const { return pattern_.find(letter) != pattern_.npos; }
    [[nodiscard]] bool is_set(char letter) const { return (*this)[letter] != 0; }
    u32 operator[](char letter) const;
    // kZero if the field is absent. With a capital beside it, as in dddd and D, it is the FPU's.
    [[nodiscard]] u8 reg(char letter) const;

private:
    std::string_view pattern_;
    u32 word_;
};

// What a core needs, beyond ARMv7-M, to run an instruction.
enum class Needs : u8 { Nothing, Dsp, Fpu, DoublePrecision, LaterFpu, Coprocessor };

// Fills in the operands and returns the kind. Before it is called, the fields d, n, m and S have
// been put in rd, rn, rm and set_flags, and v in `immediate`.
using Decode = Kind (*)(Instruction&, const Fields&);

// In a table, the first row that matches decides. The PC is unpredictable in the fields d, n, m,
// a and e, so a row that allows it spells it out or uses another letter.
struct Encoding {
    // `row_names` has a name for each value of the field v, with "-" for an undefined one.
    consteval Encoding(std::string_view row_pattern, std::string_view row_names, Decode decoder,
                       Needs needed = Needs::Nothing)
        : pattern(row_pattern), names(row_names), decode(decoder), needs(needed) {
        for (const char each : pattern) {
            if (each != ' ') {
                mask = mask << 1 | (each == '0' || each == '1' ? 1 : 0);
                value = value << 1 | (each == '1' ? 1 : 0);
                ++width;
            }
        }
        if (width != 16 && width != 32) {
            throw std::logic_error("a pattern has 16 or 32 bits");
        }
    }

    std::string_view pattern;
    std::string_view names;
    Decode decode;
    Needs needs;
    u32 mask = 0;
    u32 value = 0;
    u32 width = 0;
};

using Table = std::span<const Encoding>;

// The 16-bit instructions that ARMv5T lacks.
extern const Table kNarrow;
// The 32-bit instructions.
extern const Table kDataProcessing;
extern const Table kMultiplies;
extern const Table kLoadsAndStores;
extern const Table kBranchesAndControl;
extern const Table kFloatingPoint;

// For an instruction that has no operands but the common ones.
template <Kind kind>
Kind plain(Instruction& /*in*/, const Fields& /*f*/) {
    return kind;
}

constexpr Kind unless(bool unpredictable, Kind kind) {
    return unpredictable ? Kind::Undefined : kind;
}

// SXTB, UXTAH and their kin, with a rotation by r bytes.
template <Width width>
Kind extend(Instruction& in, const Fields& f) {
    in.width = width;
    in.immediate = 8 * f['r'];
    return Kind::Extend;
}

} // namespace pkbench::arm::thumb2
