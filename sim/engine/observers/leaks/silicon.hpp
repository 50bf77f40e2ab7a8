// Whose time depends on what, on the real cores. docs/leaks.md has the rules.
#pragma once

#include "core/cortex_m/latency.hpp"
#include "observers/leaks/state.hpp"

namespace pkbench::leaks {

inline timing::cortex_m::Model model_of(arm::Isa isa) {
    return isa == arm::Isa::V7M ? timing::cortex_m::Model::M3 : timing::cortex_m::Model::M4;
}

// The least and the greatest value of either sign.
inline std::array<u32, 4> extremes(Bits x) {
    const u32 sign = x.secret & kSign;
    return {x.least(), x.most() ^ sign, x.most(), x.least() ^ sign};
}

// XScale ends a multiply early if bits 31 to 15 of Rs are all 0, or else bits 31 to 27. Unless it
// is UMULL or UMLAL, all ones will do too.
inline bool xscale_multiply_varies(Bits rs, bool is_signed) {
    const auto steps = [&](u32 x) {
        const u32 magnitude = x ^ when(is_signed && bit(x, 31), kAll);
        return when(magnitude >> 15 != 0, 1) + when(magnitude >> 27 != 0, 1);
    };
    const std::array<u32, 4> values = extremes(rs);
    const u32 first = steps(values[0]);
    return steps(values[1]) != first || steps(values[2]) != first || steps(values[3]) != first;
}

// A Cortex-M's long multiply goes by the signs and by which halves are 0, and its division by the
// operands' lengths. So if any two values take different times, two of the extreme ones do.
[[gnu::noinline]] inline bool cortex_m_cycles_vary(const Operation& operation, Bits n, Bits m) {
    using timing::cortex_m::cycles_with;
    const u32 first = cycles_with(operation, n.least(), m.least());
    if (cycles_with(operation, n.most(), m.most()) != first) {
        return true;
    }
    const auto corner = [](Bits x, u32 index) {
        return extremes(x)[index % 4] ^ when(index >= 4, x.secret & 0xffff);
    };
    for (u32 index = 0; index < 64; ++index) {
        if (cycles_with(operation, corner(n, index % 8), corner(m, index / 8)) != first) {
            return true;
        }
    }
    return false;
}

// Whether a Cortex-M's next instruction needs a result of `op` a cycle early: in decode, to form an
// address or to return, or in the FPU.
inline bool holds_up(const Operation& op, const Operation& next) {
    const bool returns = next.branches() && next.loads == 0;
    const RegisterSet link = returns ? next.reads & set_of(next.link) : 0;
    const RegisterSet early = next.address_registers() | link;
    return (op.writes & early) != 0 ||
           (op.float_reads != 0 && (op.float_writes & next.float_reads) != 0);
}

// Whether the time or the accesses show that an instruction's condition failed.
inline bool skipping_shows(const Site& site, const Operation& next, arm::Isa isa) {
    const Operation& op = site.operation;
    if (op.branches()) {
        return true;
    }
    if (isa == arm::Isa::V5TE) {
        const bool is_alu = site.in.kind == Kind::DataProcessing && op.kind == Class::Alu &&
                            site.in.operand != arm::Operand::Rrx;
        return !is_alu && site.in.kind != Kind::CountLeadingZeros;
    }
    if (holds_up(op, next)) {
        return true;
    }
    switch (op.kind) {
    case Class::Alu:
    case Class::ShiftByRegister:
    case Class::Nop: return false;
    case Class::Float:
    case Class::Multiply:
    case Class::MultiplyLong: return timing::cortex_m::usual_cycles(model_of(isa), op) > 1;
    default: return true;
    }
}

// Whether a register must hold a signed halfword after these instructions. Bits 31 to 15 are then
// equal although each may be secret, and XScale's multiplier always ends early.
inline bool holds_signed_half(std::span<const Instruction> before, u32 reg) {
    const auto last = std::find_if(before.rbegin(), before.rend(),
                                   [&](const Instruction& in) { return bit(in.writes(), reg); });
    if (last == before.rend() || last->conditional() || last->rd != reg) {
        return false;
    }
    if (last->kind == Kind::Load) {
        return last->width == arm::Width::SignedHalf || last->width == arm::Width::SignedByte;
    }
    return last->kind == Kind::DataProcessing && last->opcode == arm::Opcode::Mov &&
           last->operand == arm::Operand::Asr && last->immediate >= 16;
}

} // namespace pkbench::leaks
