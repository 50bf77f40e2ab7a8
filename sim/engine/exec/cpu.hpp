// The guest's registers, and the view of them and of memory that an instruction's meaning gets.
#pragma once

#include <array>
#include <cstring>

#include "base/primitives.hpp"
#include "base/window.hpp"

namespace pkbench {

// An instruction set numbers all of its state, special registers too, from 0 up to kZero.
constexpr u8 kZero = 59; // it always holds 0, and stands for any operand that is absent
constexpr u8 kRegisters = 60;

// Conditions on the flags are numbered EQ, NE, CS, CC, MI, PL, VS, VC, HI, LS, GE, LT, GT, LE.
constexpr u8 kAlways = 14;

// The flags N, Z, C and V, for an instruction set that has them, in the form that is cheapest to
// set. `Of<T>` is T, or a symbol for one. A carry is a word that is 0 or 1.
template <template <class> class Of>
struct FlagsOf {
    using Word = Of<u32>;

    Of<i64> result = 1; // N is its sign, and Z is set if its low word is 0
    Of<bool> c = false;
    Of<bool> v = false;

    [[nodiscard]] Of<bool> n() const { return result < 0; }
    [[nodiscard]] Of<bool> z() const { return as<u32>(result) == 0; }
    [[nodiscard]] Word carry() const { return as<u32>(c); }
    // Each odd condition is the opposite of the one before it.
    [[nodiscard]] Of<bool> pass(u32 condition) const {
        return holds(condition / 2) != bit(condition, 0);
    }

    void set_nz(Word value) { result = as<i64>(as<i32>(value)); }
    void set_nz(Of<bool> n, Of<bool> z) { result = as<i64>(!z) - (as<i64>(n) << 32); }
    void set_nzc(Word value, Word carry) {
        c = carry != 0;
        set_nz(value);
    }

    // These three set all the flags, and give the result.
    Word add(Word x, Word y) {
        const Word sum = x + y;
        c = sum < x;
        v = sum_overflows(x, y);
        set_nz(sum);
        return sum;
    }
    Word subtract(Word x, Word y) {
        c = x >= y;
        v = difference_overflows(x, y);
        const Word difference = x - y;
        set_nz(difference);
        return difference;
    }
    Word add_with_carry(Word x, Word y) {
        const auto wide = as<u64>(x) + as<u64>(y) + as<u64>(c);
        const Word sum = as<u32>(wide);
        c = (wide >> 32) != 0;
        v = as<i32>((x ^ sum) & (y ^ sum)) < 0;
        set_nz(sum);
        return sum;
    }

    // As the top four bits of a word.
    [[nodiscard]] u32 nzcv() const {
        return as<u32>(n()) << 31 | as<u32>(z()) << 30 | as<u32>(c) << 29 | as<u32>(v) << 28;
    }
    void set_nzcv(u32 word) {
        set_nz(bit(word, 31), bit(word, 30));
        c = bit(word, 29);
        v = bit(word, 28);
    }

private:
    [[nodiscard]] Of<bool> holds(u32 pair) const {
        switch (pair) {
        case 0: return z();
        case 1: return c;
        case 2: return n();
        case 3: return v;
        case 4: return c > z();
        case 5: return n() == v;
        case 6: return (n() == v) > z();
        default: return true;
        }
    }
};
using Flags = FlagsOf<std::type_identity_t>;

struct Cpu {
    Flags flags;
    u32 next = 0; // the program counter; bit 0 is the decoder's, and no part of the address
    u32 mode = 0; // whatever else the decoder carries from one instruction to the next
    std::array<u32, kRegisters> r{};
};

// The fields of one instruction. What each holds is for its meaning to say.
struct Operands {
    u32 immediate = 0;
    u8 rd = kZero;
    u8 rn = kZero;
    u8 rm = kZero;
    u8 rs = kZero;
};

// What a meaning runs on in the interpreter. Host code and the leak check each have a counterpart
// with the same members. An address has been checked by the time that it is loaded or stored.
struct Numbers {
    Cpu& cpu;
    u8* memory;

    [[nodiscard]] u32 r(u32 index) const { return cpu.r[index]; }
    void set(u32 index, u32 value) const { cpu.r[index] = value; }
    [[nodiscard]] Flags& flags() const { return cpu.flags; }

    // T is u8, u16 or u32.
    template <class T>
    [[nodiscard]] u32 load(u32 address) const {
        T value;
        std::memcpy(&value, memory + window::offset(address), sizeof value);
        return value;
    }
    template <class T>
    void store(u32 address, u32 value) const {
        std::memcpy(memory + window::offset(address), &value, sizeof(T));
    }
    // A hint moves nothing, but the leak check must see its address.
    void preload(u32 /*address*/) const {}
};

static_assert(std::endian::native == std::endian::little);

} // namespace pkbench
