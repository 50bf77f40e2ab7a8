// The x86-64 code for the nodes that only compute, and the registers that all the code agrees on.
#pragma once

#define XBYAK_NO_OP_NAMES
#define XBYAK_DISABLE_AVX512
#include <xbyak/xbyak.h>

#include "fast/host_code/registers.hpp"
#include "fast/host_code/x86_64.hpp"

namespace pkbench::host_code {

using Xbyak::Reg32e;
using Xbyak::Reg64;

// rax, rcx, xmm0 and xmm1 are for the work of one node.
class ValueWriter : public Xbyak::CodeGenerator {
public:
    static constexpr u32 kSpills = 128;

    // The first six must be saved for the caller.
    static constexpr std::array kAllotted{Reg64::RBX, Reg64::RBP, Reg64::R12,
                                          Reg64::R13, Reg64::R14, Reg64::R15,
                                          Reg64::R9,  Reg64::R10, Reg64::R11};

    ValueWriter(std::span<u8> room, const Plan& plan)
        : CodeGenerator(room.size(), room.data()), registers_(plan, *this) {}

    void fetch(u32 reg, Home home) {
        const Xbyak::Address from = address_of(home);
        from.isBit(8) ? movzx(allotted(reg, false), from)
                      : mov(allotted(reg, from.isBit(64)), from);
    }
    void spill(Home home, u32 reg) {
        if (home.number >= kSpills) {
            throw Xbyak::Error(Xbyak::ERR_CODE_IS_TOO_BIG);
        }
        mov(address_of(home), allotted(reg, true));
    }

protected:
    // Of these, only `memory` is not where a handler has it.
    const Reg64& context = rsi;
    const Reg64& trace = rdx;
    const Reg64& memory = rdi;
    const Xbyak::Reg32& visit_tag = r8d;

    static Reg32e sized(const Xbyak::Reg& reg, bool wide) {
        return Reg32e(reg.getIdx(), wide ? 64 : 32);
    }
    static Reg32e allotted(u32 reg, bool wide) { return sized(Reg64(kAllotted[reg]), wide); }

    [[nodiscard]] Xbyak::Address address_of(Home home) const {
        const Xbyak::RegExp flags = context + offsetof(Context, cpu.flags);
        if (home.on_stack) {
            return qword[rsp + (sizeof(u64) * home.number)];
        }
        switch (home.number) {
        case kResultSlot: return qword[flags + offsetof(Flags, result)];
        case kCarrySlot: return byte[flags + offsetof(Flags, c)];
        case kOverflowSlot: return byte[flags + offsetof(Flags, v)];
        default: return dword[context + offsetof(Context, cpu.r) + (sizeof(u32) * home.number)];
        }
    }

    // A constant is put in `spare`.
    Reg32e input(Value x, bool wide, const Reg64& spare) {
        if (x.is_constant()) {
            mov(spare, x.constant);
            return sized(spare, wide);
        }
        return allotted(registers_.input(x.node), wide);
    }

    // A register for the result of a node that has read all that it needs, but for `last`.
    Reg32e output(u32 number, bool wide, Value last) {
        return allotted(registers_.dies_here(last) ? registers_.output_over(number, last.node)
                                                   : registers_.output(number),
                        wide);
    }

    // Sets the host's flags for the node's condition.
    void compare(const Node& node) {
        if (node.condition >= Condition::SumOverflows) {
            mov(eax, input(node.a, false, rax));
            add(eax, input(node.b, false, rcx));
            return;
        }
        const Reg32e a = input(node.a, node.wide, rax);
        if (node.b == Value::of(0)) {
            test(a, a);
        } else {
            with_second(node, [&](const auto& b) { cmp(a, b); });
        }
    }

    // Xbyak has a method for each condition, and these are their opcodes' last four bits.
    static int code_of(Condition condition) {
        constexpr std::array kEven{4, 2, 7, 12, 15, 0, 0};
        return kEven[static_cast<u32>(condition) / 2] ^ (static_cast<int>(condition) % 2);
    }
    void set_if(Condition condition, const Xbyak::Operand& to) {
        using G = CodeGenerator;
        constexpr std::array<void (G::*)(const Xbyak::Operand&), 16> kByCode{
            &G::seto, &G::setno, &G::setb, &G::setae, &G::sete, &G::setne, &G::setbe, &G::seta,
            &G::sets, &G::setns, &G::setp, &G::setnp, &G::setl, &G::setge, &G::setle, &G::setg};
        (this->*kByCode[code_of(condition)])(to);
    }
    void move_if(Condition condition, const Reg32e& to, const Reg32e& from) {
        using G = CodeGenerator;
        constexpr std::array<void (G::*)(const Xbyak::Reg&, const Xbyak::Operand&), 16> kByCode{
            &G::cmovo,  &G::cmovno, &G::cmovb,  &G::cmovae, &G::cmove, &G::cmovne,
            &G::cmovbe, &G::cmova,  &G::cmovs,  &G::cmovns, &G::cmovp, &G::cmovnp,
            &G::cmovl,  &G::cmovge, &G::cmovle, &G::cmovg};
        (this->*kByCode[code_of(condition)])(to, from);
    }
    void jump_if(Condition condition, const Xbyak::Label& to) {
        using G = CodeGenerator;
        constexpr std::array<void (G::*)(const Xbyak::Label&, LabelType), 16> kByCode{
            &G::jo, &G::jno, &G::jb, &G::jae, &G::je, &G::jne, &G::jbe, &G::ja,
            &G::js, &G::jns, &G::jp, &G::jnp, &G::jl, &G::jge, &G::jle, &G::jg};
        (this->*kByCode[code_of(condition)])(to, T_NEAR);
    }

    void compute(u32 number, const Node& node) {
        switch (node.does) {
        case Does::Get: registers_.is_in_slot(number, node.detail); break;
        case Does::LowestSp:
            mov(output(number, false, {}), dword[context + offsetof(Context, lowest_sp)]);
            break;
        case Does::Test:
            compare(node);
            set_if(node.condition, al);
            movzx(output(number, false, node.a), al);
            break;
        case Does::Pick: {
            compare(node);
            const Reg32e if_true = input(node.c, true, rcx);
            move_if(node.condition, copy_of(number, node.d, true), if_true);
            break;
        }
        case Does::SignExtend:
        case Does::Truncate:
        case Does::LeadingZeros:
        case Does::SwapBytes: unary(number, node); break;
        case Does::ShiftLeft:
        case Does::ShiftRight:
        case Does::ShiftSigned:
        case Does::Rotate: shift(number, node); break;
        default: binary(number, node); break;
        }
    }

    Registers<ValueWriter, kAllotted.size()> registers_;

private:
    static bool fits_immediate(Value x, bool wide) {
        return x.is_constant() &&
               (!wide || static_cast<i64>(x.constant) == static_cast<i32>(x.constant));
    }

    void with_second(const Node& node, auto use) {
        if (fits_immediate(node.b, node.wide)) {
            use(static_cast<u32>(node.b.constant));
        } else {
            use(input(node.b, node.wide, rcx));
        }
    }

    // The result's register, holding `x`.
    Reg32e copy_of(u32 number, Value x, bool wide) {
        const Reg32e from = input(x, wide, rax);
        const Reg32e to = output(number, wide, x);
        if (to.getIdx() != from.getIdx()) {
            mov(to, from);
        }
        return to;
    }

    void unary(u32 number, const Node& node) {
        const Reg32e from = input(node.a, false, rax);
        const Reg32e to = output(number, node.wide, node.a);
        if (node.does == Does::LeadingZeros) {
            mov(ecx, 63);
            bsr(eax, from);
            cmovne(ecx, eax);
            xor_(ecx, 31);
            mov(to, ecx);
        } else if (node.does != Does::SignExtend) {
            mov(to, from);
            if (node.does == Does::SwapBytes) {
                bswap(to);
            }
        } else if (node.wide) {
            movsxd(to.cvt64(), from);
        } else {
            movsx(to, from.changeBit(static_cast<int>(node.detail)));
        }
    }

    void shift(u32 number, const Node& node) {
        const auto by = [&](const auto& amount) {
            const Reg32e to = copy_of(number, node.a, node.wide);
            switch (node.does) {
            case Does::ShiftLeft: return shl(to, amount);
            case Does::ShiftRight: return shr(to, amount);
            case Does::ShiftSigned: return sar(to, amount);
            default: return ror(to, amount);
            }
        };
        if (node.b.is_constant()) {
            by(static_cast<int>(node.b.constant % (node.wide ? 64 : 32)));
        } else {
            mov(ecx, input(node.b, false, rcx));
            by(cl);
        }
    }

    void binary(u32 number, Node node) {
        if (node.does != Does::Subtract && registers_.dies_here(node.b)) {
            std::swap(node.a, node.b);
        }
        if (node.does == Does::Multiply) {
            const Reg32e b = input(node.b, node.wide, rcx);
            return imul(copy_of(number, node.a, node.wide), b);
        }
        if (node.does == Does::Add && fits_immediate(node.b, node.wide)) {
            const Reg32e a = input(node.a, true, rax);
            return lea(output(number, node.wide, node.a),
                       ptr[a + static_cast<i32>(node.b.constant)]);
        }
        with_second(node, [&](const auto& b) {
            const Reg32e to = copy_of(number, node.a, node.wide);
            switch (node.does) {
            case Does::Add: return add(to, b);
            case Does::Subtract: return sub(to, b);
            case Does::And: return and_(to, b);
            case Does::Or: return or_(to, b);
            default: return xor_(to, b);
            }
        });
    }
};

} // namespace pkbench::host_code
