// What the loads and stores do. Each says first which bytes it will touch, so that they can be
// checked and traced, and then moves them. Unaligned accesses read and write the bytes addressed,
// as under qemu-arm and Linux's alignment fix-up. On ARMv7-M, those marked kAligned fault instead.
#pragma once

#include "isa/arm/arithmetic.hpp"

namespace pkbench::arm {

template <Width width>
u32 load_value(const Core& core, u32 address) {
    switch (width) {
    case Width::Byte: return core.load<u8>(address);
    case Width::Half: return core.load<u16>(address);
    case Width::SignedByte: return sign_extend(core.load<u8>(address), 8);
    case Width::SignedHalf: return sign_extend(core.load<u16>(address), 16);
    default: return core.load<u32>(address);
    }
}

template <Width width>
void store_value(const Core& core, u32 address, u32 value) {
    switch (width) {
    case Width::Byte: return core.store(address, static_cast<u8>(value));
    case Width::Half: return core.store(address, static_cast<u16>(value));
    default: return core.store(address, value);
    }
}

// LDR, STR and their byte, halfword and doubleword forms. A doubleword's second register is rs.
template <bool load, Width width, Indexing indexing, Operand form, bool down>
struct Single {
    static constexpr bool kStores = !load;
    static constexpr u32 kBytes = bytes_of(width);
    static constexpr bool kAligned = width == Width::Double;

    static u32 indexed(const Core& core, const Operands& op) {
        const u32 offset = shifter_operand<form>(core, op).value;
        return down ? core.r(op.rn) - offset : core.r(op.rn) + offset;
    }

    static u32 address(const Core& core, const Operands& op) {
        return indexing == Indexing::PostIndexed ? core.r(op.rn) : indexed(core, op);
    }

    static void execute(const Core& core, const Operands& op, u32 address) {
        constexpr u32 kWords = width == Width::Double ? 2 : 1;
        const u32 base = indexed(core, op);
        for (u32 i = 0; i < kWords && !load; ++i) {
            store_value<width>(core, address + (4 * i), core.r(i == 0 ? op.rd : op.rs));
        }
        if (indexing != Indexing::Offset) {
            core.r(op.rn) = base;
        }
        for (u32 i = 0; i < kWords && load; ++i) {
            core.r(i == 0 ? op.rd : op.rs) = load_value<width>(core, address + (4 * i));
        }
    }
};

// LDM and STM. `immediate` is the register list. rs and rm hold signed distances from the base:
// to the lowest address, and to the value written back.
template <bool load, u32 count>
struct Multiple {
    static constexpr bool kStores = !load;
    static constexpr u32 kBytes = 4 * count;
    static constexpr bool kAligned = true;

    static u32 address(const Core& core, const Operands& op) {
        return core.r(op.rn) + sign_extend(op.rs, 8);
    }

    static void execute(const Core& core, const Operands& op, u32 address) {
        const u32 base = core.r(op.rn) + sign_extend(op.rm, 8);
        if (load) {
            core.r(op.rn) = base;
        }
        u32 list = op.immediate;
#pragma GCC unroll 16
        for (u32 i = 0; i < count; ++i, list &= list - 1) {
            u32& reg = core.r(static_cast<u32>(__builtin_ctz(list)));
            if (load) {
                reg = core.load<u32>(address + (4 * i));
            } else {
                core.store(address + (4 * i), reg);
            }
        }
        if (!load) {
            core.r(op.rn) = base;
        }
    }
};

// SWP and SWPB.
template <Width width>
struct Swap {
    static constexpr bool kStores = true;
    static constexpr u32 kBytes = bytes_of(width);
    static constexpr bool kAligned = false;

    static u32 address(const Core& core, const Operands& op) { return core.r(op.rn); }

    static void execute(const Core& core, const Operands& op, u32 address) {
        const u32 old = load_value<width>(core, address);
        store_value<width>(core, address, core.r(op.rm));
        core.r(op.rd) = old;
    }
};

template <Width width>
struct LoadExclusive : Single<true, width, Indexing::Offset, Operand::Immediate, false> {
    static constexpr bool kAligned = true;

    static void execute(const Core& core, const Operands& op, u32 address) {
        core.r(op.rd) = load_value<width>(core, address);
        core.cpu.exclusive = true;
    }
};

template <Width width>
struct StoreExclusive : Single<false, width, Indexing::Offset, Operand::Immediate, false> {
    static constexpr bool kAligned = true;

    static void execute(const Core& core, const Operands& op, u32 address) {
        if (core.cpu.exclusive) {
            store_value<width>(core, address, core.r(op.rs));
        }
        core.r(op.rd) = core.cpu.exclusive ? 0 : 1;
        core.cpu.exclusive = false;
    }
};

// VLDM and VSTM, of `immediate` bytes. rm is 1 to write the base back, and rs is 1 to go down.
template <bool load>
struct Floats {
    static u32 address(const Core& core, const Operands& op) {
        return core.r(op.rn) - (op.rs * op.immediate);
    }

    static void execute(const Core& core, const Operands& op, u32 address) {
        for (u32 at = 0; at < op.immediate; at += 4) {
            if (load) {
                core.r(op.rd + (at / 4)) = core.load<u32>(address + at);
            } else {
                core.store(address + at, core.r(op.rd + (at / 4)));
            }
        }
        core.r(op.rn) += op.rm * (op.rs == 0 ? op.immediate : 0 - op.immediate);
    }
};

} // namespace pkbench::arm
