#include "isa/arm/instruction.hpp"

namespace pkbench::arm {
namespace {

constexpr u32 mask_of(u32 reg) { return (1U << reg) & 0xffff; }

u32 transferred(const Instruction& in) {
    return in.register_list | mask_of(in.rd) | (in.width == Width::Double ? mask_of(in.rd + 1) : 0);
}

} // namespace

u32 Instruction::reads() const {
    const u32 operands = mask_of(rm) | mask_of(rs);
    if (long_result()) {
        return operands | (accumulate ? mask_of(rd) | mask_of(rn) : 0);
    }
    const bool storing = kind == Kind::Store || kind == Kind::StoreMultiple;
    return operands | mask_of(rn) | (storing ? transferred(*this) : 0);
}

u32 Instruction::writes() const {
    const u32 base = write_back ? mask_of(rn) : 0;
    switch (kind) {
    case Kind::Load:
    case Kind::LoadMultiple: return base | transferred(*this);
    case Kind::Store:
    case Kind::StoreMultiple: return base;
    case Kind::Branch:
    case Kind::BranchExchange: return mask_of(kPc) | (link ? mask_of(kLr) : 0);
    default: return mask_of(rd) | (long_result() ? mask_of(rn) : 0);
    }
}

void set_shifted_operand(Instruction& instruction, u32 type, u32 amount) {
    constexpr std::array kShifts{Operand::Lsl, Operand::Lsr, Operand::Asr, Operand::Ror};
    constexpr std::array kByZero{Operand::Register, Operand::Lsr, Operand::Asr, Operand::Rrx};
    instruction.operand = (amount == 0 ? kByZero : kShifts)[type];
    instruction.immediate = amount == 0 ? 32 : amount;
}

} // namespace pkbench::arm
