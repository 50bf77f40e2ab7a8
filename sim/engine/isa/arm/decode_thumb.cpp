// The Thumb encodings of ARMv5T (ARM Architecture Reference Manual, chapter A6).
#include "isa/arm/instruction.hpp"

namespace pkbench::arm {
namespace {

// Each function fills in the operands and returns the kind.

u8 low_reg(const Instruction& in, u32 low) {
    return static_cast<u8>(bits(in.encoding, low + 2, low));
}

Kind operation(Instruction& in, Opcode opcode, u8 rd, u8 rn, bool set_flags) {
    in.opcode = opcode;
    in.rd = is_comparison(opcode) ? kZero : rd;
    in.rn = opcode == Opcode::Mov || opcode == Opcode::Mvn ? kZero : rn;
    in.set_flags = set_flags;
    return Kind::DataProcessing;
}

void register_operand(Instruction& in, u8 rm) {
    in.rm = rm;
    in.operand = Operand::Register;
}

Kind shift_by_immediate(Instruction& in) {
    in.rm = low_reg(in, 3);
    set_shifted_operand(in, bits(in.encoding, 12, 11), bits(in.encoding, 10, 6));
    return operation(in, Opcode::Mov, low_reg(in, 0), kZero, true);
}

Kind add_or_subtract(Instruction& in) {
    if (bit(in.encoding, 10)) {
        in.immediate = low_reg(in, 6);
    } else {
        register_operand(in, low_reg(in, 6));
    }
    const Opcode opcode = bit(in.encoding, 9) ? Opcode::Sub : Opcode::Add;
    return operation(in, opcode, low_reg(in, 0), low_reg(in, 3), true);
}

Kind with_immediate(Instruction& in) {
    constexpr std::array kOpcodes{Opcode::Mov, Opcode::Cmp, Opcode::Add, Opcode::Sub};
    in.immediate = bits(in.encoding, 7, 0);
    return operation(in, kOpcodes[bits(in.encoding, 12, 11)], low_reg(in, 8), low_reg(in, 8), true);
}

Kind with_register(Instruction& in) {
    const u8 rd = low_reg(in, 0);
    const u8 other = low_reg(in, 3);
    const auto shift = [&](Operand operand) {
        in.operand = operand;
        in.rm = rd;
        in.rs = other;
        return operation(in, Opcode::Mov, rd, kZero, true);
    };
    const u32 form = bits(in.encoding, 9, 6);
    switch (form) {
    case 2: return shift(Operand::LslRegister);
    case 3: return shift(Operand::LsrRegister);
    case 4: return shift(Operand::AsrRegister);
    case 7: return shift(Operand::RorRegister);
    case 9: return operation(in, Opcode::Rsb, rd, other, true); // NEG
    case 13:
        in.rd = in.rs = rd;
        in.rm = other;
        in.set_flags = true;
        return Kind::Multiply;
    default: // the rest have ARM's opcode numbers
        register_operand(in, other);
        return operation(in, static_cast<Opcode>(form), rd, rd, true);
    }
}

Kind with_high_register(Instruction& in) {
    const auto rd = static_cast<u8>(low_reg(in, 0) + (bit(in.encoding, 7) ? 8 : 0));
    register_operand(in, static_cast<u8>(bits(in.encoding, 6, 3)));
    switch (bits(in.encoding, 9, 8)) {
    case 0: return operation(in, Opcode::Add, rd, rd, false);
    case 1: return operation(in, Opcode::Cmp, rd, rd, true);
    case 2: return operation(in, Opcode::Mov, rd, rd, false);
    default:
        in.link = bit(in.encoding, 7);
        return low_reg(in, 0) != 0 || (in.link && in.rm == kPc) ? Kind::Undefined
                                                                : Kind::BranchExchange;
    }
}

Kind transfer(Instruction& in, Width width, bool load) {
    in.rd = low_reg(in, 0);
    in.rn = low_reg(in, 3);
    in.width = width;
    return load ? Kind::Load : Kind::Store;
}

Kind transfer_by_register(Instruction& in) {
    constexpr std::array kWidths{Width::Word, Width::Half, Width::Byte, Width::SignedByte,
                                 Width::Word, Width::Half, Width::Byte, Width::SignedHalf};
    const u32 form = bits(in.encoding, 11, 9);
    register_operand(in, low_reg(in, 6));
    return transfer(in, kWidths[form], form >= 3);
}

Kind transfer_by_immediate(Instruction& in, Width width, u32 scale) {
    in.immediate = bits(in.encoding, 10, 6) * scale;
    return transfer(in, width, bit(in.encoding, 11));
}

// The forms that add eight bits of words to the SP or to the word-aligned PC.
void relative_to(Instruction& in, u8 base) {
    in.rd = low_reg(in, 8);
    in.rn = base;
    in.immediate = bits(in.encoding, 7, 0) * 4;
    in.pc_value &= ~3U;
}

Kind multiple_transfer(Instruction& in, u8 base, u32 extra_registers) {
    const bool load = bit(in.encoding, 11);
    in.rn = base;
    in.register_list = static_cast<u16>(bits(in.encoding, 7, 0) | extra_registers);
    in.write_back = !(load && bit(in.register_list, base));
    if (in.register_list == 0) {
        return Kind::Undefined;
    }
    return load ? Kind::LoadMultiple : Kind::StoreMultiple;
}

Kind miscellaneous(Instruction& in) {
    const u32 half = in.encoding;
    if (bits(half, 11, 8) == 0) {
        in.immediate = bits(half, 6, 0) * 4;
        return operation(in, bit(half, 7) ? Opcode::Sub : Opcode::Add, kSp, kSp, false);
    }
    if (bits(half, 10, 9) == 2) {
        const bool pop = bit(half, 11);
        in.before = in.subtract = !pop;
        return multiple_transfer(in, kSp, bits(half, 8, 8) << (pop ? kPc : kLr));
    }
    return Kind::Undefined;
}

Kind branch(Instruction& in, u32 offset, u32 width) {
    in.immediate = (in.pc_value + sign_extend(offset, width)) | 1;
    return Kind::Branch;
}

Kind conditional_branch(Instruction& in) {
    const u32 condition = bits(in.encoding, 11, 8);
    if (condition >= kAlways) {
        in.immediate = bits(in.encoding, 7, 0);
        return condition == 15 ? Kind::SupervisorCall : Kind::Undefined;
    }
    in.condition = static_cast<u8>(condition);
    return branch(in, bits(in.encoding, 7, 0) << 1, 9);
}

Kind branch_with_link(Instruction& in, u32 suffix) {
    const bool to_arm = (suffix & 0xf801) == 0xe800;
    if (!to_arm && bits(suffix, 15, 11) != 0x1f) {
        return Kind::Undefined;
    }
    in.size = 4;
    in.link = true;
    branch(in, bits(in.encoding, 10, 0) << 12 | bits(suffix, 10, 0) << 1, 23);
    in.immediate &= to_arm ? ~3U : ~0U;
    return Kind::Branch;
}

Kind classify(Instruction& in, u32 following) {
    const u32 half = in.encoding;
    const bool bit11 = bit(half, 11);
    switch (bits(half, 15, 12)) {
    case 0: return shift_by_immediate(in);
    case 1: return bit11 ? add_or_subtract(in) : shift_by_immediate(in);
    case 2:
    case 3: return with_immediate(in);
    case 4:
        if (bit11) {
            relative_to(in, kPc);
            return Kind::Load;
        }
        return bit(half, 10) ? with_high_register(in) : with_register(in);
    case 5: return transfer_by_register(in);
    case 6: return transfer_by_immediate(in, Width::Word, 4);
    case 7: return transfer_by_immediate(in, Width::Byte, 1);
    case 8: return transfer_by_immediate(in, Width::Half, 2);
    case 9: relative_to(in, kSp); return bit11 ? Kind::Load : Kind::Store;
    case 10:
        relative_to(in, bit11 ? kSp : kPc);
        return operation(in, Opcode::Add, in.rd, in.rn, false);
    case 11: return miscellaneous(in);
    case 12: return multiple_transfer(in, low_reg(in, 8), 0);
    case 13: return conditional_branch(in);
    case 14: return bit11 ? Kind::Undefined : branch(in, bits(half, 10, 0) << 1, 12);
    default: return bit11 ? Kind::Undefined : branch_with_link(in, following);
    }
}

} // namespace

Instruction decode_thumb(u32 address, u32 half, u32 following) {
    Instruction blank;
    blank.address = address;
    blank.encoding = half;
    blank.pc_value = address + 4;
    blank.size = 2;
    blank.thumb = true;
    Instruction in = blank;
    in.kind = classify(in, following);
    return in.kind == Kind::Undefined ? blank : in;
}

} // namespace pkbench::arm
