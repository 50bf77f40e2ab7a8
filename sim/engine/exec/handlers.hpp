// The handlers that ops point to. Each instruction gets one specialised for its operand form.
#pragma once

#include <utility>

#include "exec/op.hpp"

// A handler's parameters, and the jump to another handler. An optimising compiler makes the call a
// jump; where it does not, the end of the batch bounds the depth.
#define PKBENCH_HANDLER_PARAMETERS                                                                 \
    const Op *op, Context *context, Access *trace, u8 *memory, u32 visit_tag
#define PKBENCH_CALL(handler, op) return (handler)(op, context, trace, memory, visit_tag)
#define PKBENCH_GO_TO(next)                                                                        \
    op = (next);                                                                                   \
    PKBENCH_CALL(op->handler, op)

namespace pkbench::arm {

// What a handler does when its own work is done, unless it is the first of a pair.
inline void dispatch(PKBENCH_HANDLER_PARAMETERS) { PKBENCH_CALL(op->handler, op); }

// Calls `choose` with `value`, which is below `count`, as a compile-time constant.
template <u32 count, class T, class Choose>
Handler specialise(T value, Choose choose) {
    return [&]<u32... each>(std::integer_sequence<u32, each...>) {
        Handler chosen = nullptr;
        (void)((static_cast<u32>(value) == each &&
                (chosen = choose(std::integral_constant<T, static_cast<T>(each)>{}), true)) ||
               ...);
        return chosen;
    }(std::make_integer_sequence<u32, count>{});
}

// For an instruction that stays in registers. The handler ignores the condition.
Handler arithmetic_handler(const Instruction& in);
// For the commonest conditional ones, or else null. The handler tests the condition
// without a host branch, since carries in multi-word arithmetic are unpredictable.
Handler predicated_handler(const Instruction& in);
// For a load, store or swap. An immediate offset must already carry its sign.
Handler transfer_handler(const Instruction& in);

// For any kind of instruction that ARMv5TE lacks, but for those that branch or trap.
Handler thumb2_handler(const Instruction& in);

// One handler that does the work of two neighbours, or null. The second op keeps its own handler,
// for when it is reached alone.
Handler pair_handler(Handler first, Handler second);

// Skips `immediate` ops if the condition fails, and counts rd loads, rn stores and rm multiplies.
// One that `marks` also sets the bit `tag` in the visit's mask of skipped instructions.
Handler guard_handler(u32 condition, bool marks);
// Comes before a multiply or a division, and records rm and rs.
void note_operands(PKBENCH_HANDLER_PARAMETERS);
// Follows an instruction that moved the SP by `immediate` plus rm.
void watch_stack(PKBENCH_HANDLER_PARAMETERS);

Handler conditional_exit_handler(const Instruction& in);
// Goes to (rm & immediate) | tag.
void indirect_exit(PKBENCH_HANDLER_PARAMETERS);
void trap_exit(PKBENCH_HANDLER_PARAMETERS);

} // namespace pkbench::arm
