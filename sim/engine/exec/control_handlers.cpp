#include "base/fault.hpp"
#include "exec/exits.hpp"

namespace pkbench::arm {
namespace {

[[gnu::noinline]] void deepen_stack(Context& context, const Op& op) {
    const u32 sp = context.cpu.r[kSp];
    const u32 moved = op.immediate + context.cpu.r[op.rm];
    if (sp >= context.stack_limit) {
        context.lowest_sp = sp;
    } else if (context.stack_limit - sp <= std::min(moved, 0 - moved)) {
        // Otherwise it was below the limit already, on a stack of the program's own.
        throw Fault("stack overflow", op.address);
    }
}

template <u32 condition, bool marks>
void guard(PKBENCH_HANDLER_PARAMETERS) {
    if (context->cpu.flags.pass<condition>()) {
        PKBENCH_GO_TO(op + 1);
    }
    if (marks) {
        context->skipped_masks[visit_tag >> Access::kVisitShift] |= u64{1} << op->tag;
    }
    context->skipped.loads += op->rd;
    context->skipped.stores += op->rn;
    context->skipped.multiplies += op->rm;
    PKBENCH_GO_TO(op + 1 + op->immediate);
}

// For CBZ and CBNZ. Leaves by this op if rn is as wanted, and otherwise by the next.
template <bool zero>
[[gnu::flatten]] void comparing_exit(PKBENCH_HANDLER_PARAMETERS) {
    if ((context->cpu.r[op->rn] == 0) == zero) {
        PKBENCH_CALL(direct_exit, op);
    }
    PKBENCH_CALL(direct_exit, op + 1);
}

} // namespace

Handler guard_handler(u32 condition, bool marks) {
    return specialise<kAlways>(condition, [&](auto each) -> Handler {
        return marks ? guard<each(), true> : guard<each(), false>;
    });
}

void note_operands(PKBENCH_HANDLER_PARAMETERS) {
    *context->operands_end++ = {visit_tag + op->tag, context->cpu.r[op->rm],
                                context->cpu.r[op->rs]};
    PKBENCH_GO_TO(op + 1);
}

Handler conditional_exit_handler(const Instruction& in) {
    if (in.rn != kZero) {
        return in.condition == 0 ? comparing_exit<true> : comparing_exit<false>;
    }
    return specialise<kAlways>(u32{in.condition},
                               [](auto each) -> Handler { return conditional_exit<each()>; });
}

void watch_stack(PKBENCH_HANDLER_PARAMETERS) {
    if (context->cpu.r[kSp] < context->lowest_sp) [[unlikely]] {
        deepen_stack(*context, *op);
    }
    PKBENCH_GO_TO(op + 1);
}

void indirect_exit(PKBENCH_HANDLER_PARAMETERS) {
    const u32 target = (context->cpu.r[op->rm] & op->immediate) | op->tag;
    record(*context, *op, target, visit_tag);
    const Context::Jump& jump = context->jumps[Context::jump_slot(target)];
    if (jump.address != target || visit_tag >= context->end_tag) [[unlikely]] {
        PKBENCH_CALL(stop<Stop::Indirect>, op);
    }
    PKBENCH_GO_TO(jump.first);
}

void trap_exit(PKBENCH_HANDLER_PARAMETERS) {
    record(*context, *op, op->tag, visit_tag);
    PKBENCH_CALL(stop<Stop::Trap>, op);
}

} // namespace pkbench::arm
