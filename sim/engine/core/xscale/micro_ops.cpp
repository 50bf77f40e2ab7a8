#include "core/xscale/micro_ops.hpp"

namespace pkbench::timing {
namespace {

using arm::Instruction;
using arm::Kind;
using arm::Opcode;
using arm::Operand;

// The pc is never waited for, and an absent register is past it.
constexpr u32 kGeneral = (1U << arm::kPc) - 1;
constexpr u32 mask_of(u32 reg) { return (1U << reg) & kGeneral; }

MicroOp compute(const Instruction& in) {
    MicroOp op{.reads = in.reads() & kGeneral, .writes = in.writes() & kGeneral};
    op.writes |= in.set_flags ? 1U << kFlags : 0;
    if (in.multiplies()) {
        op.work = Work::Multiply;
    } else if (in.kind == Kind::Branch || in.kind == Kind::BranchExchange) {
        op.work = Work::Branch;
    } else if (in.kind == Kind::DataProcessing) {
        const bool carries = in.opcode >= Opcode::Adc && in.opcode <= Opcode::Rsc;
        op.reads |= carries || in.operand == Operand::Rrx ? 1U << kFlags : 0;
        if (in.operand >= Operand::LslRegister) {
            op.work = Work::ShiftByRegister;
        } else if (in.operand >= Operand::Lsl) {
            op.shifts = mask_of(in.rm);
        }
    }
    return op;
}

// One micro-op for each register stored, or each two loaded.
void add_multiple(const Instruction& in, std::vector<MicroOp>& ops) {
    const bool loads = in.kind == Kind::LoadMultiple;
    u32 base = mask_of(in.rn);
    if (loads && (in.register_list & base) != 0) {
        ops.push_back({.reads = base, .writes = 1U << kBaseCopy});
        base = 1U << kBaseCopy;
    }
    u32 left = in.register_list;
    const auto take_lowest = [&] {
        const u32 lowest = left & (0 - left);
        left -= lowest;
        return lowest;
    };
    while (left != 0) {
        const u32 first = take_lowest();
        ops.push_back(loads ? MicroOp{Work::LoadPair, base, first | take_lowest()}
                            : MicroOp{Work::Store, base | (first & kGeneral)});
    }
}

MicroOp single_transfer(const Instruction& in) {
    if (in.kind == Kind::Store) {
        return {Work::Store, in.reads() & kGeneral};
    }
    return {Work::Load, in.reads() & kGeneral, in.writes() & ~(in.write_back ? mask_of(in.rn) : 0)};
}

} // namespace

std::vector<MicroOp> micro_ops_of(const Instruction& in) {
    std::vector<MicroOp> ops;
    if (in.register_list != 0) {
        add_multiple(in, ops);
    } else if (in.loads() + in.stores() > 0 || in.kind == Kind::Preload) {
        ops.push_back(single_transfer(in));
    } else {
        ops.push_back(compute(in));
    }
    if (in.write_back) {
        ops.push_back({.reads = mask_of(in.rn) | mask_of(in.rm), .writes = mask_of(in.rn)});
        if (in.branches()) {
            ops.push_back({.reads = 1U << kLoadedPc});
        }
    }
    // If its condition fails, a micro-op passes on the old values of its results.
    for (MicroOp& op : ops) {
        op.reads |= in.conditional() ? op.writes | 1U << kFlags : 0;
    }
    return ops;
}

} // namespace pkbench::timing
