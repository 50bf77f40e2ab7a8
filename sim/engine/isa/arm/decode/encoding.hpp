// A row of the encoding tables in ARM's Architecture Reference Manuals.
#pragma once

#include <span>

#include "isa/arm/instruction.hpp"
#include "isa/pattern.hpp"

namespace pkbench::arm::decoding {

struct Fields : pkbench::Fields {
    using pkbench::Fields::Fields;

    // kZero if the field is absent. With a capital beside it, as in dddd and D, it is the FPU's.
    [[nodiscard]] u8 reg(char letter) const {
        const auto capital = static_cast<char>(letter - 'a' + 'A');
        const u32 number = has(letter) ? (*this)[letter] : kZero;
        return static_cast<u8>(has(letter) && has(capital) ? kS0 + (2 * number) + (*this)[capital]
                                                           : number);
    }
};

// What a core needs, beyond ARMv7-M, to run an instruction.
enum class Needs : u8 { Nothing, Dsp, Fpu, DoublePrecision, LaterFpu, Coprocessor };

// Fills in the operands and returns the kind. Before it is called, the fields d, n, m and S have
// been put in rd, rn, rm and set_flags, and v in `immediate`.
using Decode = Kind (*)(Instruction&, const Fields&);

// In a table, the first row that matches decides. The PC is unpredictable in the fields d, n, m,
// a and e, so a row that allows it spells it out or uses another letter.
struct Encoding {
    Pattern pattern;
    std::string_view names; // one for each value of the field v, with "-" for an undefined one
    Decode decode;
    Needs needs = Needs::Nothing;
};

using Table = std::span<const Encoding>;

// ARMv5TE. The two halves of a Thumb call are one instruction.
extern const Table kArm;
extern const Table kThumb;
extern const Table kThumbCalls;
// ARMv7-M's 16-bit instructions that ARMv5T lacks.
extern const Table kNarrow;
// Its 32-bit instructions.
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

template <Kind kind>
Kind with_immediate(Instruction& in, const Fields& f) {
    in.immediate = f['i'];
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

} // namespace pkbench::arm::decoding
