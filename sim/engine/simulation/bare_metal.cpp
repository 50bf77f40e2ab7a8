#include "simulation/bare_metal.hpp"

#include "base/fault.hpp"
#include "isa/arm/thumb2/decode.hpp"
#include "os/semihosting.hpp"

namespace pkbench {

std::optional<arm::Instruction> cortex_m_call(arm::Instruction trap, arm::Isa isa,
                                              bool is_firmware) {
    using arm::Kind;
    if (trap.kind == Kind::Undefined) {
        throw Fault(arm::why_undefined(trap, isa), trap.address);
    }
    if (trap.kind == Kind::SupervisorCall) {
        if (is_firmware) {
            throw Fault("the firmware runs SVC, and exceptions are not simulated", trap.address);
        }
        return trap;
    }
    // Semihosting uses BKPT on these cores where it uses SVC on others.
    if (trap.kind == Kind::Breakpoint && trap.immediate == os::Semihosting::kThumbCall) {
        trap.kind = Kind::SupervisorCall;
        return trap;
    }
    if (is_firmware) {
        return std::nullopt;
    }
    throw Fault(trap.kind == Kind::Breakpoint
                    ? "stopped at a breakpoint (BKPT)"
                    : "is in an endless loop, or waits for an interrupt that never comes",
                trap.address);
}

} // namespace pkbench
