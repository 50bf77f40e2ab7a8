#include "isa/arm/describe.hpp"

#include <algorithm>
#include <optional>

#include "isa/arm/fpu/instructions.hpp"

namespace pkbench::arm {
namespace {

constexpr Registers kFlags = 1U << kFlagsBit;
constexpr Registers only(u32 reg) { return reg == kZero ? 0 : 1U << reg; }

Class float_class_of(const Instruction& in) {
    const auto operation = static_cast<FloatOperation>(in.immediate);
    if (operation == FloatOperation::Divide || operation == FloatOperation::SquareRoot) {
        return Class::FloatDivide;
    }
    return in.accumulate ? Class::FloatMultiplyAdd : Class::Float;
}

// The classes that a Cortex-M tells apart, and XScale does not or lacks.
std::optional<Class> cortex_m_class_of(const Instruction& in) {
    switch (in.kind) {
    case Kind::Load:
    case Kind::LoadExclusive: return in.loads() > 1 ? Class::LoadMultiple : Class::Load;
    case Kind::Store:
    case Kind::StoreExclusive: return in.stores() > 1 ? Class::StoreMultiple : Class::Store;
    case Kind::LoadFloats: return Class::LoadMultiple;
    case Kind::StoreFloats: return Class::StoreMultiple;
    case Kind::MultiplyLong:
    case Kind::MultiplyAddAdd: return Class::MultiplyLong;
    case Kind::Divide: return Class::Divide;
    case Kind::TableBranch: return Class::TableBranch;
    case Kind::IfThen: return Class::IfThen;
    case Kind::Hint: return Class::Nop;
    case Kind::InstructionBarrier: return Class::Barrier;
    case Kind::DataBarrier:
    case Kind::ClearExclusive:
    case Kind::ReadSpecial:
    case Kind::WriteSpecial:
    case Kind::ChangeState: return Class::System;
    case Kind::Breakpoint:
    case Kind::Sleep: return Class::Trap;
    case Kind::FloatArithmetic: return float_class_of(in);
    case Kind::ReadFloatStatus:
    case Kind::WriteFloatStatus: return Class::Float;
    default:
        return (in.float_reads() | in.float_writes()) != 0 ? std::optional(Class::Float)
                                                           : std::nullopt;
    }
}

Class class_of(const Instruction& in) {
    switch (in.kind) {
    case Kind::Load: return Class::Load;
    case Kind::Store: return Class::Store;
    case Kind::Swap: return Class::Swap;
    case Kind::LoadMultiple: return Class::LoadMultiple;
    case Kind::StoreMultiple: return Class::StoreMultiple;
    case Kind::Preload: return Class::Preload;
    case Kind::Branch:
    case Kind::BranchExchange: return Class::Branch;
    case Kind::SupervisorCall:
    case Kind::Undefined: return Class::Trap;
    case Kind::DataProcessing:
        return in.operand >= Operand::LslRegister ? Class::ShiftByRegister : Class::Alu;
    default: return in.multiplies() ? Class::Multiply : Class::Alu;
    }
}

Flow flow_of(const Instruction& in) {
    if (!in.branches()) {
        return Flow::Sequential;
    }
    if (in.kind == Kind::Branch) {
        return Flow::Direct;
    }
    const bool moves = in.kind == Kind::DataProcessing && in.opcode == Opcode::Mov;
    const bool from_lr = in.rm == kLr && !in.link && (moves || in.kind == Kind::BranchExchange);
    const bool pops = in.kind == Kind::LoadMultiple || (in.write_back && in.rn == kSp);
    return from_lr || pops ? Flow::Return : Flow::Indirect;
}

u64 addressing_of(const Instruction& in) {
    u64 fields = in.immediate;
    for (const u8 field : {in.rn, in.rm, static_cast<u8>(in.operand), static_cast<u8>(in.width),
                           static_cast<u8>(in.subtract), static_cast<u8>(in.write_back)}) {
        fields = fields << 5 | field;
    }
    return fields;
}

} // namespace

Operation describe(const Instruction& in, Isa isa) {
    Operation op{.address = in.address,
                 .next = in.next(),
                 .target = in.kind == Kind::Branch ? in.immediate : 0,
                 .size = in.size,
                 .kind = class_of(in),
                 .flow = flow_of(in),
                 .calls = in.link,
                 .conditional = in.conditional(),
                 .reads = in.reads(),
                 .writes = in.writes() | (in.set_flags ? kFlags : 0),
                 .loads = static_cast<u8>(in.loads()),
                 .stores = static_cast<u8>(in.stores())};
    if (isa != Isa::V5TE) {
        op.kind = cortex_m_class_of(in).value_or(op.kind);
        op.accumulates = in.accumulate;
        op.is_signed = in.is_signed;
        op.float_reads = in.float_reads();
        op.float_writes = in.float_writes();
    }
    if (in.kind == Kind::DataProcessing) {
        const bool carries = in.opcode >= Opcode::Adc && in.opcode <= Opcode::Rsc;
        op.reads |= carries || in.operand == Operand::Rrx ? kFlags : 0;
        op.shifted = op.kind == Class::Alu && in.operand >= Operand::Lsl ? only(in.rm) : 0;
    }
    if (op.loads + op.stores > 0) {
        op.transfer_bytes = static_cast<u8>(std::min(bytes_of(in.width), 4U));
        op.write_back = in.write_back;
        op.base = only(in.rn);
        op.index = only(in.rm);
        op.listed = in.register_list;
        op.addressing = addressing_of(in);
    }
    return op;
}

} // namespace pkbench::arm
