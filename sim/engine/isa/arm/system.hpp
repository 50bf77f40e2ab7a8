// What MRS, MSR and CPS do on ARMv7-M. The core is always in Thread mode, and takes no exception,
// so the masks are only remembered.
#pragma once

#include <utility>

#include "isa/arm/core.hpp"

namespace pkbench::arm {

// The values of the field SYSm.
constexpr u32 kLastWithApsr = 3;
constexpr u32 kLastStatus = 7;
enum Special : u8 { Msp = 8, Psp, Primask = 16, Basepri, BasepriMax, Faultmask, Control };

constexpr bool is_special_register(u32 number) {
    return (number <= Psp && number != 4) || (number >= Primask && number <= Control);
}

inline bool is_privileged(const Cpu& cpu) { return !bit(cpu.special.control, 0); }

inline u32& stack_pointer(Cpu& cpu, u32 number) {
    return bit(cpu.special.control, 1) == (number == Psp) ? cpu.r[kSp] : cpu.special.other_sp;
}

inline u32 special_register(Cpu& cpu, u32 number) {
    if (number <= kLastWithApsr) {
        u32 apsr = cpu.flags.nzcvq();
        for (u32 byte = 0; byte < 4; ++byte) {
            apsr |= bit(cpu.flags.ge, 8 * byte) ? 1U << (16 + byte) : 0;
        }
        return apsr;
    }
    if (number <= kLastStatus || (number != Control && !is_privileged(cpu))) {
        return 0;
    }
    switch (number) {
    case Msp:
    case Psp: return stack_pointer(cpu, number);
    case Primask: return cpu.special.primask;
    case Faultmask: return cpu.special.faultmask;
    case Control: return cpu.special.control;
    default: return cpu.special.basepri;
    }
}

inline void read_special(Core& core, const Operands& op) {
    core.r(op.rd) = special_register(core.cpu, op.immediate);
}

// `immediate` is SYSm, with the two bits of the mask above it.
inline void write_special(Core& core, const Operands& op) {
    Cpu& cpu = core.cpu;
    SpecialRegisters& special = cpu.special;
    const u32 number = bits(op.immediate, 7, 0);
    const u32 value = core.r(op.rn);
    const u32 priority = bits(value, 7, 0);
    if (number <= kLastWithApsr && bit(op.immediate, 9)) {
        cpu.flags.set_nzcvq(value);
    }
    if (number <= kLastWithApsr && bit(op.immediate, 8)) {
        cpu.flags.ge = 0;
        for (u32 byte = 0; byte < 4; ++byte) {
            cpu.flags.ge |= bit(value, 16 + byte) ? 0xffU << (8 * byte) : 0;
        }
    }
    if (number <= kLastStatus || !is_privileged(cpu)) {
        return;
    }
    switch (number) {
    case Primask: special.primask = value & 1; break;
    case Faultmask: special.faultmask = value & 1; break;
    case Basepri: special.basepri = priority; break;
    case BasepriMax:
        if (priority != 0 && (priority < special.basepri || special.basepri == 0)) {
            special.basepri = priority;
        }
        break;
    case Control:
        if (bit(value, 1) != bit(special.control, 1)) {
            std::swap(cpu.r[kSp], special.other_sp);
        }
        special.control = value & 3;
        break;
    default: stack_pointer(cpu, number) = value & ~3U; break;
    }
}

// From bit 0 up, `immediate` says whether to change FAULTMASK, whether PRIMASK, and to what.
inline void change_state(Core& core, const Operands& op) {
    SpecialRegisters& special = core.cpu.special;
    if (is_privileged(core.cpu)) {
        special.faultmask = bit(op.immediate, 0) ? op.immediate >> 2 : special.faultmask;
        special.primask = bit(op.immediate, 1) ? op.immediate >> 2 : special.primask;
    }
}

inline void clear_exclusive(Core& core, const Operands& /*op*/) { core.cpu.exclusive = false; }

} // namespace pkbench::arm
