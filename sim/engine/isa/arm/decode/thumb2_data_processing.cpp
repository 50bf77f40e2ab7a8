// The 32-bit data-processing encodings (sections A5.3.1 to A5.3.3, and A5.3.11 to A5.3.15).
#include "isa/arm/decode/encoding.hpp"

namespace pkbench::arm::decoding {
namespace {

using enum Opcode;
using enum Needs;

Kind operation(Instruction& in, Opcode opcode) {
    in.opcode = opcode;
    in.set_flags |= is_comparison(opcode);
    return Kind::DataProcessing;
}

// ThumbExpandImm_C() in the manual.
template <Opcode opcode>
Kind modified(Instruction& in, const Fields& f) {
    constexpr std::array<u32, 4> kRepeats{0x00000001, 0x00010001, 0x01000100, 0x01010101};
    const u32 field = f['i'];
    if (bits(field, 11, 10) == 0) {
        in.immediate = bits(field, 7, 0) * kRepeats[bits(field, 9, 8)];
        return unless(in.immediate == 0 && field != 0, operation(in, opcode));
    }
    in.operand = Operand::RotatedImmediate;
    in.immediate = std::rotr(0x80 | bits(field, 6, 0), static_cast<int>(bits(field, 11, 7)));
    return operation(in, opcode);
}

template <Opcode opcode>
Kind binary(Instruction& in, const Fields& f) {
    in.immediate = f['i'];
    return operation(in, opcode);
}

template <Opcode opcode>
Kind pc_relative(Instruction& in, const Fields& f) {
    in.rn = kPc;
    in.pc_value &= ~3U;
    return binary<opcode>(in, f);
}

template <Opcode opcode>
Kind shifted(Instruction& in, const Fields& f) {
    set_shifted_operand(in, f['t'], f['i']);
    return operation(in, opcode);
}

Kind shift_by_register(Instruction& in, const Fields& f) {
    in.operand = static_cast<Operand>(static_cast<u32>(Operand::LslRegister) + f['v']);
    in.rs = in.rm;
    in.rm = in.rn;
    in.rn = kZero;
    return operation(in, Mov);
}

Kind move_wide(Instruction& in, const Fields& f) {
    in.immediate = f['k'] << 12 | f['i'];
    return operation(in, Mov);
}

Kind move_top(Instruction& in, const Fields& f) {
    in.immediate = (f['k'] << 12 | f['i']) << 16;
    in.rn = in.rd;
    return Kind::MoveTop;
}

// Each of these gives `immediate` in the form that its semantics describe.

Kind extract(Instruction& in, const Fields& f) {
    const u32 width = f['w'] + 1;
    in.is_signed = !f.is_set('v');
    in.immediate = (32 - width) << 8 | ((32 - width - f['i']) & 0xff);
    return unless(f['i'] + width > 32, Kind::ExtractField);
}

Kind insert(Instruction& in, const Fields& f) {
    in.immediate = (~0U << f['i']) & (~0U >> (31 - f['w']));
    in.rm = in.rn;
    in.rn = in.rd;
    return unless(in.immediate == 0, Kind::InsertField);
}

template <Kind kind>
Kind saturate(Instruction& in, const Fields& f) {
    in.is_signed = !f.is_set('v');
    in.immediate = f['h'] << 16 | f['i'] << 8 | f['w'];
    return kind;
}

Kind pack(Instruction& in, const Fields& f) {
    in.top_of_rm = !f.is_set('v');
    in.immediate = f['i'] == 0 && !in.top_of_rm ? 32 : f['i'];
    return Kind::Pack;
}

Kind extend_pairs(Instruction& in, const Fields& f) {
    in.is_signed = !f.is_set('v');
    in.immediate = 8 * f['r'];
    return Kind::ExtendPairs;
}

Kind parallel(Instruction& in, const Fields& f) {
    in.immediate = bits(in.encoding, 22, 20) << 4 | f['v'];
    return Kind::Parallel;
}

Kind saturating(Instruction& in, const Fields& f) {
    in.subtract = bit(f['v'], 1);
    in.doubles = bit(f['v'], 0);
    return Kind::Saturating;
}

// These name their one source twice.
template <Kind kind>
Kind unary(Instruction& in, const Fields& /*f*/) {
    const bool consistent = in.rn == in.rm;
    in.rn = kZero;
    return unless(!consistent, kind);
}

// clang-format off
constexpr auto kRows = std::to_array<Encoding>({
    // Modified immediate
    {"11110 i 0 0000 1 nnnn  0 iii 1111 iiiiiiii", "TST", modified<Tst>},
    {"11110 i 0 0000 S nnnn  0 iii dddd iiiiiiii", "AND", modified<And>},
    {"11110 i 0 0001 S nnnn  0 iii dddd iiiiiiii", "BIC", modified<Bic>},
    {"11110 i 0 0010 S 1111  0 iii dddd iiiiiiii", "MOV", modified<Mov>},
    {"11110 i 0 0010 S nnnn  0 iii dddd iiiiiiii", "ORR", modified<Orr>},
    {"11110 i 0 0011 S 1111  0 iii dddd iiiiiiii", "MVN", modified<Mvn>},
    {"11110 i 0 0011 S nnnn  0 iii dddd iiiiiiii", "ORN", modified<Orn>},
    {"11110 i 0 0100 1 nnnn  0 iii 1111 iiiiiiii", "TEQ", modified<Teq>},
    {"11110 i 0 0100 S nnnn  0 iii dddd iiiiiiii", "EOR", modified<Eor>},
    {"11110 i 0 1000 1 nnnn  0 iii 1111 iiiiiiii", "CMN", modified<Cmn>},
    {"11110 i 0 1000 S nnnn  0 iii dddd iiiiiiii", "ADD", modified<Add>},
    {"11110 i 0 1010 S nnnn  0 iii dddd iiiiiiii", "ADC", modified<Adc>},
    {"11110 i 0 1011 S nnnn  0 iii dddd iiiiiiii", "SBC", modified<Sbc>},
    {"11110 i 0 1101 1 nnnn  0 iii 1111 iiiiiiii", "CMP", modified<Cmp>},
    {"11110 i 0 1101 S nnnn  0 iii dddd iiiiiiii", "SUB", modified<Sub>},
    {"11110 i 0 1110 S nnnn  0 iii dddd iiiiiiii", "RSB", modified<Rsb>},

    // Plain binary immediate
    {"11110 i 1 00000 1111  0 iii dddd iiiiiiii",   "ADR",           pc_relative<Add>},
    {"11110 i 1 00000 nnnn  0 iii dddd iiiiiiii",   "ADDW",          binary<Add>},
    {"11110 i 1 00100 kkkk  0 iii dddd iiiiiiii",   "MOVW",          move_wide},
    {"11110 i 1 01010 1111  0 iii dddd iiiiiiii",   "ADR",           pc_relative<Sub>},
    {"11110 i 1 01010 nnnn  0 iii dddd iiiiiiii",   "SUBW",          binary<Sub>},
    {"11110 i 1 01100 kkkk  0 iii dddd iiiiiiii",   "MOVT",          move_top},
    {"11110 0 1 1v010 nnnn  0 000 dddd 00 00 wwww", "SSAT16 USAT16", saturate<Kind::SaturateHalves>, Dsp},
    {"11110 0 1 1v010 nnnn  0 000 dddd 00 01 wwww", "- -",           plain<Kind::Undefined>},
    {"11110 0 1 1v0h0 nnnn  0 iii dddd ii 0 wwwww", "SSAT USAT",     saturate<Kind::Saturate>},
    {"11110 0 1 1v100 nnnn  0 iii dddd ii 0 wwwww", "SBFX UBFX",     extract},
    {"11110 0 1 10110 1111  0 iii dddd ii 0 wwwww", "BFC",           insert},
    {"11110 0 1 10110 nnnn  0 iii dddd ii 0 wwwww", "BFI",           insert},

    // Shifted register. The shifts by an immediate are forms of MOV.
    {"1110101 0000 1 nnnn  0 iii 1111 ii tt mmmm", "TST",         shifted<Tst>},
    {"1110101 0000 S nnnn  0 iii dddd ii tt mmmm", "AND",         shifted<And>},
    {"1110101 0001 S nnnn  0 iii dddd ii tt mmmm", "BIC",         shifted<Bic>},
    {"1110101 0010 S 1111  0 iii dddd ii tt mmmm", "MOV",         shifted<Mov>},
    {"1110101 0010 S nnnn  0 iii dddd ii tt mmmm", "ORR",         shifted<Orr>},
    {"1110101 0011 S 1111  0 iii dddd ii tt mmmm", "MVN",         shifted<Mvn>},
    {"1110101 0011 S nnnn  0 iii dddd ii tt mmmm", "ORN",         shifted<Orn>},
    {"1110101 0100 1 nnnn  0 iii 1111 ii tt mmmm", "TEQ",         shifted<Teq>},
    {"1110101 0100 S nnnn  0 iii dddd ii tt mmmm", "EOR",         shifted<Eor>},
    {"1110101 0110 0 nnnn  0 iii dddd ii v0 mmmm", "PKHBT PKHTB", pack, Dsp},
    {"1110101 1000 1 nnnn  0 iii 1111 ii tt mmmm", "CMN",         shifted<Cmn>},
    {"1110101 1000 S nnnn  0 iii dddd ii tt mmmm", "ADD",         shifted<Add>},
    {"1110101 1010 S nnnn  0 iii dddd ii tt mmmm", "ADC",         shifted<Adc>},
    {"1110101 1011 S nnnn  0 iii dddd ii tt mmmm", "SBC",         shifted<Sbc>},
    {"1110101 1101 1 nnnn  0 iii 1111 ii tt mmmm", "CMP",         shifted<Cmp>},
    {"1110101 1101 S nnnn  0 iii dddd ii tt mmmm", "SUB",         shifted<Sub>},
    {"1110101 1110 S nnnn  0 iii dddd ii tt mmmm", "RSB",         shifted<Rsb>},

    // Register
    {"11111010 0vvS nnnn  1111 dddd 0000 mmmm", "LSL LSR ASR ROR", shift_by_register},
    {"11111010 0000 1111  1111 dddd 10rr mmmm", "SXTH",            extend<Width::SignedHalf>},
    {"11111010 0000 nnnn  1111 dddd 10rr mmmm", "SXTAH",           extend<Width::SignedHalf>, Dsp},
    {"11111010 0001 1111  1111 dddd 10rr mmmm", "UXTH",            extend<Width::Half>},
    {"11111010 0001 nnnn  1111 dddd 10rr mmmm", "UXTAH",           extend<Width::Half>, Dsp},
    {"11111010 001v 1111  1111 dddd 10rr mmmm", "SXTB16 UXTB16",   extend_pairs, Dsp},
    {"11111010 001v nnnn  1111 dddd 10rr mmmm", "SXTAB16 UXTAB16", extend_pairs, Dsp},
    {"11111010 0100 1111  1111 dddd 10rr mmmm", "SXTB",            extend<Width::SignedByte>},
    {"11111010 0100 nnnn  1111 dddd 10rr mmmm", "SXTAB",           extend<Width::SignedByte>, Dsp},
    {"11111010 0101 1111  1111 dddd 10rr mmmm", "UXTB",            extend<Width::Byte>},
    {"11111010 0101 nnnn  1111 dddd 10rr mmmm", "UXTAB",           extend<Width::Byte>, Dsp},

    // Parallel addition and subtraction
    {"11111010 1000 nnnn  1111 dddd 0vvv mmmm", "SADD8 QADD8 SHADD8 - UADD8 UQADD8 UHADD8 -",       parallel, Dsp},
    {"11111010 1001 nnnn  1111 dddd 0vvv mmmm", "SADD16 QADD16 SHADD16 - UADD16 UQADD16 UHADD16 -", parallel, Dsp},
    {"11111010 1010 nnnn  1111 dddd 0vvv mmmm", "SASX QASX SHASX - UASX UQASX UHASX -",             parallel, Dsp},
    {"11111010 1100 nnnn  1111 dddd 0vvv mmmm", "SSUB8 QSUB8 SHSUB8 - USUB8 UQSUB8 UHSUB8 -",       parallel, Dsp},
    {"11111010 1101 nnnn  1111 dddd 0vvv mmmm", "SSUB16 QSUB16 SHSUB16 - USUB16 UQSUB16 UHSUB16 -", parallel, Dsp},
    {"11111010 1110 nnnn  1111 dddd 0vvv mmmm", "SSAX QSAX SHSAX - USAX UQSAX UHSAX -",             parallel, Dsp},

    // Miscellaneous operations
    {"11111010 1000 nnnn  1111 dddd 10vv mmmm", "QADD QDADD QSUB QDSUB", saturating, Dsp},
    {"11111010 1001 nnnn  1111 dddd 10vv mmmm", "REV REV16 RBIT REVSH",  unary<Kind::Reverse>},
    {"11111010 1010 nnnn  1111 dddd 1000 mmmm", "SEL",                   plain<Kind::Select>, Dsp},
    {"11111010 1011 nnnn  1111 dddd 1000 mmmm", "CLZ",                   unary<Kind::CountLeadingZeros>},
});
// clang-format on

} // namespace

constinit const Table kDataProcessing = kRows;

} // namespace pkbench::arm::decoding
