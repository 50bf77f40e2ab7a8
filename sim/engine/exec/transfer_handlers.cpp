#include "base/fault.hpp"
#include "exec/exits.hpp"
#include "exec/run.hpp"

namespace pkbench::arm {
namespace {

[[noreturn]] void refuse(const Context& context, const Op& op, u32 address, bool store) {
    // A push runs into the gap under the stack before the SP moves. A huge frame takes the SP
    // there first, or even past address 0.
    const u32 sp = context.cpu.r[kSp];
    const bool sp_is_lost = !context.memory->allows(sp, 1, Memory::kWrite) &&
                            !context.memory->allows(sp - 1, 1, Memory::kWrite);
    if (sp_is_lost ||
        (address < context.stack_limit && sp >= context.stack_limit && sp - address <= 256)) {
        throw Fault("stack overflow", op.address);
    }
    const bool readable = context.memory->allows(address, 1, Memory::kRead);
    throw Fault(std::string(store ? "write to " : "read from ") +
                    (store && readable ? "read-only" : "unmapped") + " address " + hex(address),
                op.address);
}

template <bool load, Width width, Indexing indexing, Operand form>
Handler single_handler(bool subtract) {
    constexpr bool kShiftable =
        width == Width::Word || width == Width::Byte ||
        (width != Width::Double && form == Operand::Lsl && indexing == Indexing::Offset);
    constexpr bool kSigned = width == Width::SignedByte || width == Width::SignedHalf;
    if constexpr (form == Operand::RotatedImmediate || (form > Operand::Register && !kShiftable) ||
                  (kSigned && !load)) {
        return nullptr; // there is no such encoding
    } else {
        return subtract
                   ? run_transfer<Single<load, width, indexing, form, form != Operand::Immediate>>
                   : run_transfer<Single<load, width, indexing, form, false>>;
    }
}

template <bool load>
Handler single_handler(const Instruction& in) {
    return specialise<6>(in.width, [&](auto width) {
        return specialise<3>(in.indexing, [&](auto indexing) {
            return specialise<static_cast<u32>(Operand::Rrx) + 1>(in.operand, [&](auto form) {
                return single_handler<load, decltype(width)::value, decltype(indexing)::value,
                                      form()>(in.subtract);
            });
        });
    });
}

template <bool load>
Handler multiple_handler(u32 count) {
    return specialise<16>(
        count - 1, [](auto less) -> Handler { return run_transfer<Multiple<load, less() + 1>>; });
}

} // namespace

Admitted admit(Context& context, const Op& op, u32 address, u32 bytes, bool aligned, Access* trace,
               u32 visit_tag) {
    const bool store = (op.tag & Access::kDirty) != 0;
    const bool is_cortex_m = context.isa != Isa::V5TE;
    if (is_cortex_m && (aligned || op.rd >= kS0) && address % std::min(bytes, 4U) != 0) {
        throw Fault("unaligned address " + hex(address) +
                        " in a multiple, doubleword, exclusive or floating-point transfer",
                    op.address);
    }
    u32 place = address;
    if (!context.memory->allows(address, bytes, store ? Memory::kWrite : Memory::kRead)) {
        if (!is_cortex_m || !context.devices.begin(*context.memory, address, bytes, store)) {
            refuse(context, op, address, store);
        }
        place = Devices::kStandIn;
        context.read_cycle_counter =
            address == Devices::kCycleCounter && !store && !aligned && op.rd != kPc;
    } else if (store) {
        context.memory->change(address, bytes);
    }
    const u64 end = u64{window::offset(address)} + bytes;
    for (u64 at = window::offset(address); at < end; at = (at | (kSmallestLine - 1)) + 1) {
        *trace++ = {static_cast<u32>(at), visit_tag + op.tag};
    }
    return {trace, place};
}

void after_checked(PKBENCH_HANDLER_PARAMETERS) {
    context->devices.finish(*context->memory);
    if (context->memory->code_changed()) {
        context->end_tag = 0;
    }
    if (std::exchange(context->read_cycle_counter, false)) {
        PKBENCH_CALL(stop<Stop::CycleCounter>, op);
    }
    PKBENCH_GO_TO(op + 1);
}

Handler transfer_handler(const Instruction& in) {
    switch (in.kind) {
    case Kind::Load: return single_handler<true>(in);
    case Kind::Store: return single_handler<false>(in);
    case Kind::LoadMultiple: return multiple_handler<true>(in.loads());
    case Kind::StoreMultiple: return multiple_handler<false>(in.stores());
    case Kind::Swap:
        return in.width == Width::Byte ? run_transfer<Swap<Width::Byte>>
                                       : run_transfer<Swap<Width::Word>>;
    default: return thumb2_handler(in);
    }
}

} // namespace pkbench::arm
