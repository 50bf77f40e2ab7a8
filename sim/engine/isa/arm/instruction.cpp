#include "isa/arm/instruction.hpp"

namespace pkbench::arm {
namespace {

constexpr u64 mask_of(u32 reg) { return reg == kZero ? 0 : u64{1} << reg; }

// The registers that a load or store moves.
u64 transferred(const Instruction& in) {
    if (in.kind == Kind::LoadFloats || in.kind == Kind::StoreFloats) {
        return ((u64{1} << (in.immediate / 4)) - 1) << in.rd;
    }
    return in.register_list | mask_of(in.rd) | mask_of(in.rd2);
}

} // namespace

u32 Instruction::loads() const {
    switch (kind) {
    case Kind::Load: return width == Width::Double ? 2 : 1;
    case Kind::LoadMultiple:
    case Kind::LoadFloats: return static_cast<u32>(std::popcount(transferred(*this)));
    case Kind::Swap:
    case Kind::LoadExclusive:
    case Kind::TableBranch: return 1;
    default: return 0;
    }
}

u32 Instruction::stores() const {
    switch (kind) {
    case Kind::Store: return width == Width::Double ? 2 : 1;
    case Kind::StoreMultiple:
    case Kind::StoreFloats: return static_cast<u32>(std::popcount(transferred(*this)));
    case Kind::Swap:
    case Kind::StoreExclusive: return 1;
    default: return 0;
    }
}

u64 Instruction::sources() const {
    const u64 operands = mask_of(rm) | mask_of(rs);
    if (long_result()) {
        return operands | (accumulate ? mask_of(rd) | mask_of(rn) : 0);
    }
    const bool storing =
        kind == Kind::Store || kind == Kind::StoreMultiple || kind == Kind::StoreFloats;
    return operands | mask_of(rn) | (storing ? transferred(*this) : 0);
}

u64 Instruction::results() const {
    const u64 base = write_back ? mask_of(rn) : 0;
    switch (kind) {
    case Kind::Load:
    case Kind::LoadMultiple:
    case Kind::LoadFloats: return base | transferred(*this);
    case Kind::Store:
    case Kind::StoreMultiple:
    case Kind::StoreFloats: return base;
    case Kind::Branch:
    case Kind::BranchExchange: return mask_of(kPc) | (link ? mask_of(kLr) : 0);
    default: return mask_of(rd) | mask_of(rd2) | (long_result() ? mask_of(rn) : 0);
    }
}

void set_shifted_operand(Instruction& instruction, u32 type, u32 amount) {
    constexpr std::array kShifts{Operand::Lsl, Operand::Lsr, Operand::Asr, Operand::Ror};
    constexpr std::array kByZero{Operand::Register, Operand::Lsr, Operand::Asr, Operand::Rrx};
    instruction.operand = (amount == 0 ? kByZero : kShifts)[type];
    instruction.immediate = amount == 0 ? 32 : amount;
}

} // namespace pkbench::arm
