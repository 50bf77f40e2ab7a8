// The Thumb encodings of ARMv5T (ARM Architecture Reference Manual, chapter A6).
// The field t is both a source and the destination, and r is Rm where the PC is allowed.
#include <utility>

#include "isa/arm/decode/encoding.hpp"

namespace pkbench::arm::decoding {
namespace {

using enum Opcode;
using enum Width;

// Only the forms that can name a high register leave the flags alone.
template <Opcode opcode, bool set_flags = true>
Kind alu(Instruction& in, const Fields& f) {
    if (f.has('t')) {
        in.rd = in.rn = f.reg('t');
    }
    in.rd = is_comparison(opcode) ? kZero : in.rd;
    in.rn = opcode == Mov || opcode == Mvn ? kZero : in.rn;
    in.rm = f.has('r') ? f.reg('r') : in.rm;
    in.operand = in.rm == kZero ? Operand::Immediate : Operand::Register;
    in.immediate = f['i'];
    in.opcode = opcode;
    in.set_flags = set_flags;
    return Kind::DataProcessing;
}

Kind shift_by_immediate(Instruction& in, const Fields& f) {
    const Kind kind = alu<Mov>(in, f);
    set_shifted_operand(in, f['v'], f['i']);
    return kind;
}

template <Operand operand>
Kind shift_by_register(Instruction& in, const Fields& f) {
    const Kind kind = alu<Mov>(in, f);
    in.operand = operand;
    in.rs = std::exchange(in.rm, in.rd);
    return kind;
}

Kind multiply(Instruction& in, const Fields& /*f*/) {
    in.rs = in.rd;
    in.set_flags = true;
    return Kind::Multiply;
}

template <Opcode opcode>
Kind adjust_sp(Instruction& in, const Fields& f) {
    in.rd = in.rn = kSp;
    const Kind kind = alu<opcode, false>(in, f);
    in.immediate *= 4;
    return kind;
}

// The forms that add eight bits of words to the SP or to the word-aligned PC.
template <u8 base, Kind kind>
Kind relative(Instruction& in, const Fields& f) {
    in.rn = base;
    in.immediate = 4 * f['i'];
    in.pc_value &= ~3U;
    in.opcode = kind == Kind::DataProcessing ? Add : in.opcode;
    return kind;
}

template <Width width>
Kind single(Instruction& in, const Fields& f) {
    in.width = width;
    in.operand = f.has('m') ? Operand::Register : Operand::Immediate;
    in.immediate = f['i'] * bytes_of(width);
    return f.has('v') && !f.is_set('v') ? Kind::Store : Kind::Load;
}

// PUSH and POP have no base in their encoding, and with p they also move the LR or the PC.
Kind multiple(Instruction& in, const Fields& f) {
    const bool load = f.is_set('v');
    in.rn = f.has('n') ? in.rn : kSp;
    in.immediate = 0;
    in.before = in.subtract = !f.has('n') && !load;
    in.register_list = static_cast<u16>(f['r'] | f['p'] << (load ? kPc : kLr));
    in.write_back = !(load && bit(in.register_list, in.rn));
    return unless(in.register_list == 0, load ? Kind::LoadMultiple : Kind::StoreMultiple);
}

Kind exchange(Instruction& in, const Fields& f) {
    in.link = f.has('m');
    in.rm = in.link ? in.rm : f.reg('r');
    in.operand = Operand::Register;
    return Kind::BranchExchange;
}

template <u32 width>
Kind branch(Instruction& in, const Fields& f) {
    in.condition = f.has('c') ? static_cast<u8>(f['c']) : kAlways;
    in.immediate = (in.pc_value + (2 * sign_extend(f['i'], width))) | 1;
    return Kind::Branch;
}

template <bool to_arm>
Kind call(Instruction& in, const Fields& f) {
    in.size = 4;
    in.link = true;
    const u32 target = in.pc_value + sign_extend(f['i'] << (to_arm ? 2 : 1), 23);
    in.immediate = to_arm ? target & ~3U : target | 1;
    return Kind::Branch;
}

// clang-format off
constexpr auto kRows = std::to_array<Encoding>({
    {"0001 100 mmm nnn ddd",  "ADD",         alu<Add>},
    {"0001 101 mmm nnn ddd",  "SUB",         alu<Sub>},
    {"0001 110 iii nnn ddd",  "ADD",         alu<Add>},
    {"0001 111 iii nnn ddd",  "SUB",         alu<Sub>},
    {"000 vv iiiii mmm ddd",  "LSL LSR ASR", shift_by_immediate},
    {"001 00 ttt iiiiiiii",   "MOV",         alu<Mov>},
    {"001 01 ttt iiiiiiii",   "CMP",         alu<Cmp>},
    {"001 10 ttt iiiiiiii",   "ADD",         alu<Add>},
    {"001 11 ttt iiiiiiii",   "SUB",         alu<Sub>},

    {"010000 0000 mmm ttt",   "AND", alu<And>},
    {"010000 0001 mmm ttt",   "EOR", alu<Eor>},
    {"010000 0010 mmm ttt",   "LSL", shift_by_register<Operand::LslRegister>},
    {"010000 0011 mmm ttt",   "LSR", shift_by_register<Operand::LsrRegister>},
    {"010000 0100 mmm ttt",   "ASR", shift_by_register<Operand::AsrRegister>},
    {"010000 0101 mmm ttt",   "ADC", alu<Adc>},
    {"010000 0110 mmm ttt",   "SBC", alu<Sbc>},
    {"010000 0111 mmm ttt",   "ROR", shift_by_register<Operand::RorRegister>},
    {"010000 1000 mmm ttt",   "TST", alu<Tst>},
    {"010000 1001 nnn ddd",   "NEG", alu<Rsb>},
    {"010000 1010 mmm ttt",   "CMP", alu<Cmp>},
    {"010000 1011 mmm ttt",   "CMN", alu<Cmn>},
    {"010000 1100 mmm ttt",   "ORR", alu<Orr>},
    {"010000 1101 mmm ddd",   "MUL", multiply},
    {"010000 1110 mmm ttt",   "BIC", alu<Bic>},
    {"010000 1111 mmm ttt",   "MVN", alu<Mvn>},

    {"010001 00 t rrrr ttt",  "ADD", alu<Add, false>},
    {"010001 01 t rrrr ttt",  "CMP", alu<Cmp>},
    {"010001 10 t rrrr ttt",  "MOV", alu<Mov, false>},
    {"010001 11 0 rrrr 000",  "BX",  exchange},
    {"010001 11 1 mmmm 000",  "BLX", exchange},

    {"0100 1 ddd iiiiiiii",   "LDR",       relative<kPc, Kind::Load>},
    {"0101 v00 mmm nnn ddd",  "STR LDR",   single<Word>},
    {"0101 v01 mmm nnn ddd",  "STRH LDRH", single<Half>},
    {"0101 v10 mmm nnn ddd",  "STRB LDRB", single<Byte>},
    {"0101 011 mmm nnn ddd",  "LDRSB",     single<SignedByte>},
    {"0101 111 mmm nnn ddd",  "LDRSH",     single<SignedHalf>},
    {"0110 v iiiii nnn ddd",  "STR LDR",   single<Word>},
    {"0111 v iiiii nnn ddd",  "STRB LDRB", single<Byte>},
    {"1000 v iiiii nnn ddd",  "STRH LDRH", single<Half>},
    {"1001 0 ddd iiiiiiii",   "STR",       relative<kSp, Kind::Store>},
    {"1001 1 ddd iiiiiiii",   "LDR",       relative<kSp, Kind::Load>},
    {"1010 0 ddd iiiiiiii",   "ADR",       relative<kPc, Kind::DataProcessing>},
    {"1010 1 ddd iiiiiiii",   "ADD",       relative<kSp, Kind::DataProcessing>},
    {"1011 0000 0 iiiiiii",   "ADD",       adjust_sp<Add>},
    {"1011 0000 1 iiiiiii",   "SUB",       adjust_sp<Sub>},
    {"1011 v10p rrrrrrrr",    "PUSH POP",  multiple},
    {"1100 v nnn rrrrrrrr",   "STM LDM",   multiple},

    {"1101 1110 xxxxxxxx",    "-",   plain<Kind::Undefined>},
    {"1101 1111 iiiiiiii",    "SVC", with_immediate<Kind::SupervisorCall>},
    {"1101 cccc iiiiiiii",    "B",   branch<8>},
    {"1110 0 iiiiiiiiiii",    "B",   branch<11>},
});

constexpr auto kCallRows = std::to_array<Encoding>({
    {"11110 iiiiiiiiiii  11111 iiiiiiiiiii", "BL",  call<false>},
    {"11110 iiiiiiiiiii  11101 iiiiiiiiii0", "BLX", call<true>},
});
// clang-format on

} // namespace

constinit const Table kThumb = kRows;
constinit const Table kThumbCalls = kCallRows;

} // namespace pkbench::arm::decoding
