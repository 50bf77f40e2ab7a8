// The ARM instruction encodings of ARMv5TE (ARM Architecture Reference Manual, chapter A3).
// The fields t, b and r are Rd, Rn and Rm where the PC is allowed, and e is Rs.
#include "isa/arm/decode/encoding.hpp"

namespace pkbench::arm::decoding {
namespace {

// A rotated immediate, or a register that is shifted by another or by an immediate.
void shifter_operand(Instruction& in, const Fields& f) {
    if (f.has('k')) {
        in.immediate = rotate_right(f['i'], 2 * f['k']);
        in.operand = f.is_set('k') ? Operand::RotatedImmediate : Operand::Immediate;
    } else if (f.has('e')) {
        in.rs = f.reg('e');
        in.operand = static_cast<Operand>(static_cast<u32>(Operand::LslRegister) + f['y']);
    } else if (f.has('y')) {
        in.rm = f.has('r') ? f.reg('r') : in.rm;
        set_shifted_operand(in, f['y'], f['i']);
    } else if (f.has('m')) {
        in.operand = Operand::Register;
    } else {
        in.immediate = f['i'];
    }
}

// The field of a register that is not used must be 0. User mode has no SPSR for an S form that
// writes the PC to restore.
Kind data_processing(Instruction& in, const Fields& f) {
    in.opcode = static_cast<Opcode>(f['v']);
    in.immediate = 0;
    shifter_operand(in, f);
    in.rd = is_comparison(in.opcode) ? kZero : f.reg('t');
    in.rn = in.opcode == Opcode::Mov || in.opcode == Opcode::Mvn ? kZero : f.reg('b');
    const bool stray = (in.rd == kZero && f.is_set('t')) || (in.rn == kZero && f.is_set('b'));
    const bool bad_pc = f.has('e') ? in.rd == kPc || in.rn == kPc : in.rd == kPc && in.set_flags;
    return unless(stray || bad_pc, Kind::DataProcessing);
}

template <Kind kind, bool accumulate>
Kind multiply(Instruction& in, const Fields& f) {
    in.rs = f.reg('e');
    in.accumulate = accumulate;
    in.is_signed = f.is_set('s');
    if (kind != Kind::Multiply && kind != Kind::MultiplyLong) {
        in.top_of_rm = bit(in.encoding, 5);
        in.top_of_rs = bit(in.encoding, 6);
    }
    const bool is_long = kind == Kind::MultiplyLong || kind == Kind::MultiplyHalvesLong;
    return unless(is_long && in.rd == in.rn, kind);
}

Kind saturating(Instruction& in, const Fields& f) {
    in.subtract = f.is_set('s');
    in.doubles = f.is_set('o');
    return Kind::Saturating;
}

// User mode can write the flags byte alone, which S stands for; the other fields are ignored.
Kind write_status(Instruction& in, const Fields& f) {
    shifter_operand(in, f);
    return Kind::WriteStatus;
}

Kind preload(Instruction& in, const Fields& f) {
    in.rn = f.reg('b');
    in.subtract = !f.is_set('U');
    shifter_operand(in, f);
    return Kind::Preload;
}

// LDRT and its kin, post-indexed with W set, are ordinary accesses in user mode. Only words and
// bytes have them.
template <Width width, Kind kind>
Kind single(Instruction& in, const Fields& f) {
    preload(in, f);
    in.width = width;
    in.rd = f.reg('t');
    in.rd2 = width == Width::Double ? in.rd + 1 : kZero;
    in.write_back = !f.is_set('P') || f.is_set('W');
    if (in.write_back) {
        in.indexing = f.is_set('P') ? Indexing::PreIndexed : Indexing::PostIndexed;
    }
    const bool bad_form = width > Width::Byte && !f.is_set('P') && f.is_set('W');
    const bool bad_pair = width == Width::Double && (in.rd % 2 != 0 || in.rd == kLr);
    const bool bad_pc = (in.write_back && in.rn == kPc) || (in.rd == kPc && width != Width::Word);
    return unless(bad_form || bad_pair || bad_pc, kind);
}

template <Width width>
constexpr Decode kLoad = single<width, Kind::Load>;
template <Width width>
constexpr Decode kStore = single<width, Kind::Store>;

template <Width width>
Kind swap(Instruction& in, const Fields& /*f*/) {
    in.width = width;
    return Kind::Swap;
}

template <Kind kind>
Kind multiple(Instruction& in, const Fields& f) {
    in.register_list = static_cast<u16>(f['r']);
    in.before = f.is_set('P');
    in.subtract = !f.is_set('U');
    in.write_back = f.is_set('W');
    return unless(in.register_list == 0, kind);
}

// BLX goes to Thumb code, and h is bit 1 of its offset.
Kind branch(Instruction& in, const Fields& f) {
    in.immediate = in.pc_value + sign_extend(f['i'] << 2, 26) + (f.has('h') ? (2 * f['h']) + 1 : 0);
    in.link = f.is_set('v') || f.has('h');
    return Kind::Branch;
}

Kind exchange(Instruction& in, const Fields& f) {
    in.link = f.has('m');
    in.rm = in.link ? in.rm : f.reg('r');
    return Kind::BranchExchange;
}

using enum Width;
constexpr Decode kUndefined = plain<Kind::Undefined>;
constexpr std::string_view kOpcodes =
    "AND EOR SUB RSB ADD ADC SBC RSC TST TEQ CMP CMN ORR MOV BIC MVN";

// clang-format off
constexpr auto kRows = std::to_array<Encoding>({
    // Unconditional
    {"1111 101h iiii iiii iiii iiii iiii iiii", "BLX", branch},
    {"1111 0101 U101 bbbb 1111 iiii iiii iiii", "PLD", preload},
    {"1111 0111 U101 bbbb 1111 iiii iyyx rrrr", "PLD", preload},
    {"1111 xxxx xxxx xxxx xxxx xxxx xxxx xxxx", "-",   kUndefined},

    // Loads and stores of words, bytes and lists
    {"cccc 010P U0W0 bbbb tttt iiii iiii iiii", "STR",  kStore<Word>},
    {"cccc 010P U0W1 bbbb tttt iiii iiii iiii", "LDR",  kLoad<Word>},
    {"cccc 010P U1W0 bbbb tttt iiii iiii iiii", "STRB", kStore<Byte>},
    {"cccc 010P U1W1 bbbb tttt iiii iiii iiii", "LDRB", kLoad<Byte>},
    {"cccc 011P U0W0 bbbb tttt iiii iyy0 mmmm", "STR",  kStore<Word>},
    {"cccc 011P U0W1 bbbb tttt iiii iyy0 mmmm", "LDR",  kLoad<Word>},
    {"cccc 011P U1W0 bbbb tttt iiii iyy0 mmmm", "STRB", kStore<Byte>},
    {"cccc 011P U1W1 bbbb tttt iiii iyy0 mmmm", "LDRB", kLoad<Byte>},
    {"cccc 100P U0W0 nnnn rrrr rrrr rrrr rrrr", "STM",  multiple<Kind::StoreMultiple>},
    {"cccc 100P U0W1 nnnn rrrr rrrr rrrr rrrr", "LDM",  multiple<Kind::LoadMultiple>},

    // Branches. There is no coprocessor.
    {"cccc 101v iiii iiii iiii iiii iiii iiii", "B BL", branch},
    {"cccc 0001 0010 1111 1111 1111 0001 rrrr", "BX",   exchange},
    {"cccc 0001 0010 1111 1111 1111 0011 mmmm", "BLX",  exchange},
    {"cccc 1111 iiii iiii iiii iiii iiii iiii", "SVC",  with_immediate<Kind::SupervisorCall>},

    // Multiplies, and the other loads and stores
    {"cccc 0000 000S dddd 0000 eeee 1001 mmmm", "MUL",   multiply<Kind::Multiply, false>},
    {"cccc 0000 001S dddd nnnn eeee 1001 mmmm", "MLA",   multiply<Kind::Multiply, true>},
    {"cccc 0000 1s0S dddd nnnn eeee 1001 mmmm", "MULL",  multiply<Kind::MultiplyLong, false>},
    {"cccc 0000 1s1S dddd nnnn eeee 1001 mmmm", "MLAL",  multiply<Kind::MultiplyLong, true>},
    {"cccc 0001 0000 nnnn dddd 0000 1001 mmmm", "SWP",   swap<Word>},
    {"cccc 0001 0100 nnnn dddd 0000 1001 mmmm", "SWPB",  swap<Byte>},
    {"cccc 000P U1W0 bbbb tttt iiii 1011 iiii", "STRH",  kStore<Half>},
    {"cccc 000P U1W0 bbbb tttt iiii 1101 iiii", "LDRD",  kLoad<Double>},
    {"cccc 000P U1W0 bbbb tttt iiii 1111 iiii", "STRD",  kStore<Double>},
    {"cccc 000P U1W1 bbbb tttt iiii 1011 iiii", "LDRH",  kLoad<Half>},
    {"cccc 000P U1W1 bbbb tttt iiii 1101 iiii", "LDRSB", kLoad<SignedByte>},
    {"cccc 000P U1W1 bbbb tttt iiii 1111 iiii", "LDRSH", kLoad<SignedHalf>},
    {"cccc 000P U0W0 bbbb tttt 0000 1011 mmmm", "STRH",  kStore<Half>},
    {"cccc 000P U0W0 bbbb tttt 0000 1101 mmmm", "LDRD",  kLoad<Double>},
    {"cccc 000P U0W0 bbbb tttt 0000 1111 mmmm", "STRD",  kStore<Double>},
    {"cccc 000P U0W1 bbbb tttt 0000 1011 mmmm", "LDRH",  kLoad<Half>},
    {"cccc 000P U0W1 bbbb tttt 0000 1101 mmmm", "LDRSB", kLoad<SignedByte>},
    {"cccc 000P U0W1 bbbb tttt 0000 1111 mmmm", "LDRSH", kLoad<SignedHalf>},
    {"cccc 000x xxxx xxxx xxxx xxxx 1xx1 xxxx", "-",     kUndefined},

    // What lies where a comparison that sets no flags would
    {"cccc 0001 0000 1111 dddd 0000 0000 0000", "MRS",     plain<Kind::ReadStatus>},
    {"cccc 0001 0010 Sxxx 1111 0000 0000 mmmm", "MSR",     write_status},
    {"cccc 0011 0010 Sxxx 1111 kkkk iiii iiii", "MSR",     write_status},
    {"cccc 0001 0110 1111 dddd 1111 0001 mmmm", "CLZ",     plain<Kind::CountLeadingZeros>},
    {"cccc 0001 0os0 nnnn dddd 0000 0101 mmmm", "QADD",    saturating}, // and QSUB, QDADD and QDSUB
    {"cccc 0001 0000 dddd nnnn eeee 1xx0 mmmm", "SMLAxy",  multiply<Kind::MultiplyHalves, true>},
    {"cccc 0001 0010 dddd nnnn eeee 1x00 mmmm", "SMLAWy",  multiply<Kind::MultiplyWordHalf, true>},
    {"cccc 0001 0010 dddd 0000 eeee 1x10 mmmm", "SMULWy",  multiply<Kind::MultiplyWordHalf, false>},
    {"cccc 0001 0100 dddd nnnn eeee 1xx0 mmmm", "SMLALxy", multiply<Kind::MultiplyHalvesLong, true>},
    {"cccc 0001 0110 dddd 0000 eeee 1xx0 mmmm", "SMULxy",  multiply<Kind::MultiplyHalves, false>},
    {"cccc 00x1 0xx0 xxxx xxxx xxxx xxxx xxxx", "-",       kUndefined},

    // Data processing
    {"cccc 001v vvvS bbbb tttt kkkk iiii iiii", kOpcodes, data_processing},
    {"cccc 000v vvvS bbbb tttt iiii iyy0 rrrr", kOpcodes, data_processing},
    {"cccc 000v vvvS bbbb tttt eeee 0yy1 mmmm", kOpcodes, data_processing},
});
// clang-format on

} // namespace

constinit const Table kArm = kRows;

} // namespace pkbench::arm::decoding
