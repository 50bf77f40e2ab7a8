// A decoded instruction, and the tables from which it comes.
#pragma once

#include <span>
#include <string_view>

#include "exec/step.hpp"
#include "isa/pattern.hpp"
#include "isa/riscv/registers.hpp"

namespace pkbench::riscv {

// A set has a bit for each of these names. Every core has the first.
using Extensions = u32;
constexpr auto kExtensionNames =
    std::to_array<std::string_view>({"rv32im", "a", "c", "f", "zicclsm", "zba", "zbb", "zbc",
                                     "zbkb", "zbkc", "zbkx", "zbs", "zknd", "zkne", "zknh"});
enum Extension : Extensions { // NOLINT(performance-enum-size): its values are joined into a set
    Base = 1 << 0,
    A = 1 << 1,
    C = 1 << 2,
    F = 1 << 3,       // no core has it, but a fault names it
    Zicclsm = 1 << 4, // loads and stores may be misaligned
    Zba = 1 << 5,     // each from here on has a latency class of its own
    Zbb = 1 << 6,
    Zbc = 1 << 7,
    Zbkb = 1 << 8,
    Zbkc = 1 << 9,
    Zbkx = 1 << 10,
    Zbs = 1 << 11,
    Zknd = 1 << 12,
    Zkne = 1 << 13,
    Zknh = 1 << 14,
};

enum class Kind : u8 {
    Compute,
    Cancelling, // computes, and gives a constant if both operands are one register
    Upper,
    UpperPlusPc,
    Multiply,
    MultiplyHigh,
    Divide,
    Load,
    Store,
    Atomic,
    Branch,
    Jump,
    JumpRegister,
    Fence,
    FenceInstructions,
    Csr,
    // The rest are traps.
    Call,
    Breakpoint,
    Privileged,
    Illegal,
};

// In a pattern, d, n and m are rd, rs1 and rs2, and r is both rd and rs1. Such a field of three
// bits counts from x8. The capitals are the pieces of an immediate, from A, the most significant,
// down.
struct Encoding {
    Pattern pattern;
    std::string_view name;
    Kind kind;
    const Semantics* semantics = nullptr;
    Extensions any_of = Base;
};

struct Instruction {
    const Encoding* encoding; // for a compressed instruction, that of the one which it stands for
    std::string_view name;
    Extensions any_of;
    u32 word;
    u8 size;
    u8 rd = 0;
    u8 rs1 = 0;
    u8 rs2 = 0;
    u32 immediate = 0;

    [[nodiscard]] Kind kind() const { return encoding->kind; }
    [[nodiscard]] u32 funct3() const { return bits(encoding->pattern.value, 14, 12); }
    [[nodiscard]] u32 csr() const { return word >> 20; }
    // CSRRS and CSRRC only read, if their operand's field is 0.
    [[nodiscard]] bool writes_csr() const { return funct3() % 4 == 1 || bits(word, 19, 15) != 0; }
};

// The last matches any word, and is illegal.
std::span<const Encoding> encodings();
const Encoding& encoding_named(std::string_view name);

// Takes the registers and the immediate that the pattern has from the instruction's word.
void read_fields(Instruction& in, const Pattern& pattern, bool is_signed, u32 scale);

Instruction decode_word(u32 word);
Instruction decode_compressed(u32 halfword);

// See InstructionSet::pair.
Handler pair_handler(Handler first, Handler second);

} // namespace pkbench::riscv
