#include "core/leakage.hpp"

#include "core/cortex_m/latency.hpp"

namespace pkbench::leaks {
namespace {

using namespace timing::cortex_m;

// Whether the next instruction needs a result of `op` a cycle early: in decode, to form an address
// or to return, or in the FPU.
bool holds_up(const Operation& op, const Operation& next) {
    const bool returns = next.branches() && next.loads == 0;
    const RegisterSet link = returns ? next.reads & set_of(next.link) : 0;
    const RegisterSet early = next.address_registers() | link;
    return (op.writes & early) != 0 ||
           (op.float_reads != 0 && (op.float_writes & next.float_reads) != 0);
}

struct CortexM final : Leakage {
    CortexM(const char* core, Model which) noexcept : Leakage(core), model(which) {}

    [[nodiscard]] bool depends_on_operands(const Operation& op) const override {
        return op.kind == Class::FloatDivide || timing::cortex_m::depends_on_operands(model, op);
    }

    // The FPU's divider ends early for some operands, by rules that are not published.
    [[nodiscard]] bool latency_varies(const Operation& op, const Operands& x) const override {
        return op.kind == Class::FloatDivide ||
               varies_at_extremes(x, [&](u32 n, u32 m) { return cycles_with(op, n, m); });
    }

    // Any of the FPU's instructions waits for a division that is under way.
    [[nodiscard]] bool skipping_shows(const Operation& op, const Operation& next,
                                      bool divided_floats) const override {
        if (holds_up(op, next) || (divided_floats && (op.float_reads | op.float_writes) != 0)) {
            return true;
        }
        switch (op.kind) {
        case Class::Alu:
        case Class::ShiftByRegister:
        case Class::Nop: return false;
        case Class::Float:
        case Class::Multiply:
        case Class::MultiplyLong: return usual_cycles(model, op) > 1;
        default: return true;
        }
    }

    Model model;
};

const CortexM kCortexM3("cortex-m3", Model::M3);
const CortexM kCortexM4("cortex-m4", Model::M4);

} // namespace
} // namespace pkbench::leaks
