#include "core/xscale/micro_ops.hpp"

namespace pkbench::timing {
namespace {

// The pc is never waited for.
constexpr Registers kAwaited = ~(1U << kPcBit);

MicroOp compute(const Operation& in) {
    MicroOp op{Work::Alu, in.reads & kAwaited, in.writes & kAwaited, in.shifted & kAwaited};
    switch (in.kind) {
    case Class::Multiply: op.work = Work::Multiply; break;
    case Class::Branch: op.work = Work::Branch; break;
    case Class::ShiftByRegister: op.work = Work::ShiftByRegister; break;
    default: break;
    }
    return op;
}

// One micro-op for each register stored, or each two loaded.
void add_multiple(const Operation& in, std::vector<MicroOp>& ops) {
    const bool loads = in.kind == Class::LoadMultiple;
    u32 base = in.base & kAwaited;
    if (loads && (in.listed & base) != 0) {
        ops.push_back({.reads = base, .writes = 1U << kBaseCopy});
        base = 1U << kBaseCopy;
    }
    u32 left = in.listed;
    const auto take_lowest = [&] {
        const u32 lowest = left & (0 - left);
        left -= lowest;
        return lowest;
    };
    while (left != 0) {
        const u32 first = take_lowest();
        ops.push_back(loads ? MicroOp{Work::LoadPair, base, first | take_lowest()}
                            : MicroOp{Work::Store, base | (first & kAwaited)});
    }
}

MicroOp single_transfer(const Operation& in) {
    if (in.kind == Class::Store) {
        return {Work::Store, in.reads & kAwaited};
    }
    return {Work::Load, in.reads & kAwaited, in.writes & ~(in.write_back ? in.base & kAwaited : 0)};
}

} // namespace

std::vector<MicroOp> micro_ops_of(const Operation& in) {
    std::vector<MicroOp> ops;
    if (in.listed != 0) {
        add_multiple(in, ops);
    } else if (in.loads + in.stores > 0 || in.kind == Class::Preload) {
        ops.push_back(single_transfer(in));
    } else {
        ops.push_back(compute(in));
    }
    if (in.write_back) {
        ops.push_back({.reads = (in.base | in.index) & kAwaited, .writes = in.base & kAwaited});
        if (in.branches()) {
            ops.push_back({.reads = 1U << kLoadedPc});
        }
    }
    // If its condition fails, a micro-op passes on the old values of its results.
    for (MicroOp& op : ops) {
        op.reads |= in.conditional ? op.writes | 1U << kFlagsBit : 0;
    }
    return ops;
}

} // namespace pkbench::timing
