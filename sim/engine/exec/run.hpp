// Makes a handler of an instruction's semantics. It ends by calling `then` on the next op.
#pragma once

#include "exec/handlers.hpp"
#include "isa/arm/transfers.hpp"

namespace pkbench::arm {

using Semantics = void (*)(Core&, const Operands&);

template <Semantics execute, Handler then = dispatch>
[[gnu::flatten]] void run_arithmetic(PKBENCH_HANDLER_PARAMETERS) {
    Core core{context->cpu, memory};
    execute(core, *op);
    PKBENCH_CALL(then, op + 1);
}

constexpr u32 kSmallestLine = 16;

// Checks and traces an access that is unaligned, forbidden, across pages, or a store to a page that
// needs watching. Returns the new end of the trace.
Access* admit(Context& context, const Op& op, u32 address, u32 bytes, Access* trace, u32 visit_tag);

template <class Transfer>
[[gnu::noinline, gnu::cold]] void run_checked(PKBENCH_HANDLER_PARAMETERS) {
    {
        const Core core{context->cpu, memory};
        const u32 address = Transfer::address(core, *op);
        trace = admit(*context, *op, address, Transfer::kBytes, trace, visit_tag);
        Transfer::execute(core, *op, address);
    }
    PKBENCH_GO_TO(op + 1);
}

template <class Transfer, Handler then = dispatch>
[[gnu::flatten]] void run_transfer(PKBENCH_HANDLER_PARAMETERS) {
    constexpr u32 kBytes = Transfer::kBytes;
    constexpr u32 kUnit = std::min(kBytes, 4U);
    constexpr u8 kPermission = Transfer::kStores ? Memory::kPlainWrite : Memory::kRead;

    const Core core{context->cpu, memory};
    const u32 address = Transfer::address(core, *op);
    const u32 first = window::offset(address);
    const u32 last = first + kBytes - kUnit;
    if (first % kUnit != 0 || (first ^ last) >= Memory::kPageBytes ||
        (Memory::page_at(memory, first) & kPermission) == 0) [[unlikely]] {
        PKBENCH_CALL(run_checked<Transfer>, op);
    }
    const u32 tag = visit_tag + op->tag;
    // These fall in every line that the transfer touches, in order.
    for (u32 at = 0; at < kBytes - kUnit; at += kSmallestLine) {
        *trace++ = {first + at, tag};
    }
    *trace++ = {last, tag};
    Transfer::execute(core, *op, address);
    PKBENCH_CALL(then, op + 1);
}

} // namespace pkbench::arm
