// The 32-bit instructions, in the manuals' bit patterns.
#include <algorithm>

#include "isa/riscv/instruction.hpp"
#include "isa/riscv/semantics/crypto.hpp"
#include "isa/riscv/semantics/transfers.hpp"
#include "isa/semantics.hpp"

namespace pkbench::riscv {
namespace {

using enum Tier;

template <auto function, Tier tier = Usual>
constexpr const Semantics* kR = &kCompute<WithRegister<function>{}, tier>;
template <auto function, Tier tier = Usual>
constexpr const Semantics* kI = &kCompute<WithImmediate<function>{}, tier>;
template <class Form>
constexpr const Semantics* kMove = &kTransfer<Form{}, Common>;
template <auto holds>
constexpr const Semantics* kIf = &kTest<Comparison<holds>{}>;
template <auto function>
constexpr const Semantics* kCsr = &kCompute<CsrAccess<function>{}>;
template <auto function>
constexpr const Semantics* kAmo = &kTransfer<Amo<function>{}>;
template <bool inverse, u32 factors>
constexpr const Semantics* kAes = &kCompute<Aes<inverse, factors>{}, Rare>;

using enum Kind;

// clang-format off
constexpr auto kEncodings = std::to_array<Encoding>({
    {"AAAAAAAAAAAA  nnnnn 000 ddddd 0010011", "addi", Compute, kI<kAdd, Common>},
    {"AAAAAAAAAAAA  nnnnn 010 ddddd 0010011", "slti", Compute, kI<kSlt>},
    {"AAAAAAAAAAAA  nnnnn 011 ddddd 0010011", "sltiu", Compute, kI<kSltu>},
    {"AAAAAAAAAAAA  nnnnn 100 ddddd 0010011", "xori", Compute, kI<kXor>},
    {"AAAAAAAAAAAA  nnnnn 110 ddddd 0010011", "ori", Compute, kI<kOr>},
    {"AAAAAAAAAAAA  nnnnn 111 ddddd 0010011", "andi", Compute, kI<kAnd, Common>},
    {"0000000 AAAAA nnnnn 001 ddddd 0010011", "slli", Compute, kI<kSll, Common>},
    {"0000000 AAAAA nnnnn 101 ddddd 0010011", "srli", Compute, kI<kSrl, Common>},
    {"0100000 AAAAA nnnnn 101 ddddd 0010011", "srai", Compute, kI<kSra, Common>},
    {"0000000 mmmmm nnnnn 000 ddddd 0110011", "add", Compute, kR<kAdd, Common>},
    {"0100000 mmmmm nnnnn 000 ddddd 0110011", "sub", Cancelling, kR<kSub, Common>},
    {"0000000 mmmmm nnnnn 001 ddddd 0110011", "sll", Compute, kR<kSll>},
    {"0000000 mmmmm nnnnn 010 ddddd 0110011", "slt", Cancelling, kR<kSlt>},
    {"0000000 mmmmm nnnnn 011 ddddd 0110011", "sltu", Cancelling, kR<kSltu, Common>},
    {"0000000 mmmmm nnnnn 100 ddddd 0110011", "xor", Cancelling, kR<kXor, Common>},
    {"0000000 mmmmm nnnnn 101 ddddd 0110011", "srl", Compute, kR<kSrl>},
    {"0100000 mmmmm nnnnn 101 ddddd 0110011", "sra", Compute, kR<kSra>},
    {"0000000 mmmmm nnnnn 110 ddddd 0110011", "or", Compute, kR<kOr, Common>},
    {"0000000 mmmmm nnnnn 111 ddddd 0110011", "and", Compute, kR<kAnd, Common>},
    {"AAAAAAAAAAAAAAAAAAAA    ddddd 0110111", "lui", Upper, kI<kAdd, Common>},
    {"AAAAAAAAAAAAAAAAAAAA    ddddd 0010111", "auipc", UpperPlusPc, kI<kAdd, Common>},

    {"AAAAAAAAAAAA  nnnnn 000 ddddd 0000011", "lb", Load, kMove<Loading<i8>>},
    {"AAAAAAAAAAAA  nnnnn 001 ddddd 0000011", "lh", Load, kMove<Loading<i16>>},
    {"AAAAAAAAAAAA  nnnnn 010 ddddd 0000011", "lw", Load, kMove<Loading<u32>>},
    {"AAAAAAAAAAAA  nnnnn 100 ddddd 0000011", "lbu", Load, kMove<Loading<u8>>},
    {"AAAAAAAAAAAA  nnnnn 101 ddddd 0000011", "lhu", Load, kMove<Loading<u16>>},
    {"AAAAAAA mmmmm nnnnn 000 BBBBB 0100011", "sb", Store, kMove<Storing<u8>>},
    {"AAAAAAA mmmmm nnnnn 001 BBBBB 0100011", "sh", Store, kMove<Storing<u16>>},
    {"AAAAAAA mmmmm nnnnn 010 BBBBB 0100011", "sw", Store, kMove<Storing<u32>>},

    {"ACCCCCC mmmmm nnnnn 000 DDDDB 1100011", "beq", Branch, kIf<kEqual>},
    {"ACCCCCC mmmmm nnnnn 001 DDDDB 1100011", "bne", Branch, kIf<kUnequal>},
    {"ACCCCCC mmmmm nnnnn 100 DDDDB 1100011", "blt", Branch, kIf<kLess>},
    {"ACCCCCC mmmmm nnnnn 101 DDDDB 1100011", "bge", Branch, kIf<kNotLess>},
    {"ACCCCCC mmmmm nnnnn 110 DDDDB 1100011", "bltu", Branch, kIf<kBelow>},
    {"ACCCCCC mmmmm nnnnn 111 DDDDB 1100011", "bgeu", Branch, kIf<kNotBelow>},
    {"ADDDDDDDDDDCBBBBBBBB    ddddd 1101111", "jal", Jump},
    {"AAAAAAAAAAAA  nnnnn 000 ddddd 1100111", "jalr", JumpRegister},

    // With the letter u, the operand is an immediate of five bits.
    {"cccccccccccc  nnnnn 001 ddddd 1110011", "csrrw", Csr, kCsr<kSecond>},
    {"cccccccccccc  uuuuu 101 ddddd 1110011", "csrrwi", Csr, kCsr<kSecond>},
    {"cccccccccccc  nnnnn 010 ddddd 1110011", "csrrs", Csr, kCsr<kOr>},
    {"cccccccccccc  uuuuu 110 ddddd 1110011", "csrrsi", Csr, kCsr<kOr>},
    {"cccccccccccc  nnnnn 011 ddddd 1110011", "csrrc", Csr, kCsr<kAndn>},
    {"cccccccccccc  uuuuu 111 ddddd 1110011", "csrrci", Csr, kCsr<kAndn>},
    {"xxxxxxxxxxxx  xxxxx 000 xxxxx 0001111", "fence", Fence},
    {"xxxxxxxxxxxx  xxxxx 001 xxxxx 0001111", "fence.i", FenceInstructions},
    {"0000000 00000 00000 000 00000 1110011", "ecall", Call},
    {"0000000 00001 00000 000 00000 1110011", "ebreak", Breakpoint},
    {"0011000 00010 00000 000 00000 1110011", "mret", Privileged},
    {"0001000 00101 00000 000 00000 1110011", "wfi", Privileged},

    {"0000001 mmmmm nnnnn 000 ddddd 0110011", "mul", Multiply, kR<kMul, Common>},
    {"0000001 mmmmm nnnnn 001 ddddd 0110011", "mulh", MultiplyHigh, kR<kMulh>},
    {"0000001 mmmmm nnnnn 010 ddddd 0110011", "mulhsu", MultiplyHigh, kR<kMulhsu>},
    {"0000001 mmmmm nnnnn 011 ddddd 0110011", "mulhu", MultiplyHigh, kR<kMulhu, Common>},
    {"0000001 mmmmm nnnnn 100 ddddd 0110011", "div", Divide, kR<kDiv<i32>, Rare>},
    {"0000001 mmmmm nnnnn 101 ddddd 0110011", "divu", Divide, kR<kDiv<u32>, Rare>},
    {"0000001 mmmmm nnnnn 110 ddddd 0110011", "rem", Divide, kR<kRem<i32>, Rare>},
    {"0000001 mmmmm nnnnn 111 ddddd 0110011", "remu", Divide, kR<kRem<u32>, Rare>},

    {"00010xx 00000 nnnnn 010 ddddd 0101111", "lr.w", Load, &kTransfer<LoadReserved{}>, A},
    {"00011xx mmmmm nnnnn 010 ddddd 0101111", "sc.w", Store, &kTransfer<StoreConditional{}>, A},
    {"00001xx mmmmm nnnnn 010 ddddd 0101111", "amoswap.w", Atomic, kAmo<kSecond>, A},
    {"00000xx mmmmm nnnnn 010 ddddd 0101111", "amoadd.w", Atomic, kAmo<kAdd>, A},
    {"00100xx mmmmm nnnnn 010 ddddd 0101111", "amoxor.w", Atomic, kAmo<kXor>, A},
    {"01100xx mmmmm nnnnn 010 ddddd 0101111", "amoand.w", Atomic, kAmo<kAnd>, A},
    {"01000xx mmmmm nnnnn 010 ddddd 0101111", "amoor.w", Atomic, kAmo<kOr>, A},
    {"10000xx mmmmm nnnnn 010 ddddd 0101111", "amomin.w", Atomic, kAmo<kMin>, A},
    {"10100xx mmmmm nnnnn 010 ddddd 0101111", "amomax.w", Atomic, kAmo<kMax>, A},
    {"11000xx mmmmm nnnnn 010 ddddd 0101111", "amominu.w", Atomic, kAmo<kMinu>, A},
    {"11100xx mmmmm nnnnn 010 ddddd 0101111", "amomaxu.w", Atomic, kAmo<kMaxu>, A},

    {"0010000 mmmmm nnnnn 010 ddddd 0110011", "sh1add", Compute, kR<kShiftAdd<1>>, Zba},
    {"0010000 mmmmm nnnnn 100 ddddd 0110011", "sh2add", Compute, kR<kShiftAdd<2>>, Zba},
    {"0010000 mmmmm nnnnn 110 ddddd 0110011", "sh3add", Compute, kR<kShiftAdd<3>>, Zba},
    {"0100000 mmmmm nnnnn 111 ddddd 0110011", "andn", Cancelling, kR<kAndn>, Zbb | Zbkb},
    {"0100000 mmmmm nnnnn 110 ddddd 0110011", "orn", Cancelling, kR<kOrn>, Zbb | Zbkb},
    {"0100000 mmmmm nnnnn 100 ddddd 0110011", "xnor", Cancelling, kR<kXnor>, Zbb | Zbkb},
    {"0110000 mmmmm nnnnn 001 ddddd 0110011", "rol", Compute, kR<kRol>, Zbb | Zbkb},
    {"0110000 mmmmm nnnnn 101 ddddd 0110011", "ror", Compute, kR<kRor>, Zbb | Zbkb},
    {"0110000 AAAAA nnnnn 101 ddddd 0010011", "rori", Compute, kI<kRor>, Zbb | Zbkb},
    {"0110100 11000 nnnnn 101 ddddd 0010011", "rev8", Compute, kI<kRev8>, Zbb | Zbkb},
    {"0000100 00000 nnnnn 100 ddddd 0110011", "zext.h", Compute, kI<kExtend<u16>>, Zbb | Zbkb},
    {"0110000 00000 nnnnn 001 ddddd 0010011", "clz", Compute, kI<kClz>, Zbb},
    {"0110000 00001 nnnnn 001 ddddd 0010011", "ctz", Compute, kI<kCtz>, Zbb},
    {"0110000 00010 nnnnn 001 ddddd 0010011", "cpop", Compute, kI<kCpop>, Zbb},
    {"0110000 00100 nnnnn 001 ddddd 0010011", "sext.b", Compute, kI<kExtend<i8>>, Zbb},
    {"0110000 00101 nnnnn 001 ddddd 0010011", "sext.h", Compute, kI<kExtend<i16>>, Zbb},
    {"0000101 mmmmm nnnnn 100 ddddd 0110011", "min", Compute, kR<kMin>, Zbb},
    {"0000101 mmmmm nnnnn 101 ddddd 0110011", "minu", Compute, kR<kMinu>, Zbb},
    {"0000101 mmmmm nnnnn 110 ddddd 0110011", "max", Compute, kR<kMax>, Zbb},
    {"0000101 mmmmm nnnnn 111 ddddd 0110011", "maxu", Compute, kR<kMaxu>, Zbb},
    {"0010100 00111 nnnnn 101 ddddd 0010011", "orc.b", Compute, kI<kOrcB>, Zbb},
    {"0000101 mmmmm nnnnn 001 ddddd 0110011", "clmul", Compute, kR<kClmul<0>, Rare>, Zbc | Zbkc},
    {"0000101 mmmmm nnnnn 011 ddddd 0110011", "clmulh", Compute, kR<kClmul<32>, Rare>, Zbc | Zbkc},
    {"0000101 mmmmm nnnnn 010 ddddd 0110011", "clmulr", Compute, kR<kClmul<31>, Rare>, Zbc},
    {"0100100 mmmmm nnnnn 001 ddddd 0110011", "bclr", Compute, kR<kBclr>, Zbs},
    {"0100100 AAAAA nnnnn 001 ddddd 0010011", "bclri", Compute, kI<kBclr>, Zbs},
    {"0100100 mmmmm nnnnn 101 ddddd 0110011", "bext", Compute, kR<kBext>, Zbs},
    {"0100100 AAAAA nnnnn 101 ddddd 0010011", "bexti", Compute, kI<kBext>, Zbs},
    {"0110100 mmmmm nnnnn 001 ddddd 0110011", "binv", Compute, kR<kBinv>, Zbs},
    {"0110100 AAAAA nnnnn 001 ddddd 0010011", "binvi", Compute, kI<kBinv>, Zbs},
    {"0010100 mmmmm nnnnn 001 ddddd 0110011", "bset", Compute, kR<kBset>, Zbs},
    {"0010100 AAAAA nnnnn 001 ddddd 0010011", "bseti", Compute, kI<kBset>, Zbs},
    {"0000100 mmmmm nnnnn 100 ddddd 0110011", "pack", Compute, kR<kPack>, Zbkb},
    {"0000100 mmmmm nnnnn 111 ddddd 0110011", "packh", Compute, kR<kPackh>, Zbkb},
    {"0110100 00111 nnnnn 101 ddddd 0010011", "brev8", Compute, kI<kBrev8>, Zbkb},
    {"0000100 01111 nnnnn 001 ddddd 0010011", "zip", Compute, kI<kZip>, Zbkb},
    {"0000100 01111 nnnnn 101 ddddd 0010011", "unzip", Compute, kI<kUnzip>, Zbkb},
    {"0010100 mmmmm nnnnn 010 ddddd 0110011", "xperm4", Compute, kR<kXperm<4>>, Zbkx},
    {"0010100 mmmmm nnnnn 100 ddddd 0110011", "xperm8", Compute, kR<kXperm<8>>, Zbkx},

    {"AA10001 mmmmm nnnnn 000 ddddd 0110011", "aes32esi", Compute, kAes<false, 1>, Zkne},
    {"AA10011 mmmmm nnnnn 000 ddddd 0110011", "aes32esmi", Compute, kAes<false, kMixes>, Zkne},
    {"AA10101 mmmmm nnnnn 000 ddddd 0110011", "aes32dsi", Compute, kAes<true, 1>, Zknd},
    {"AA10111 mmmmm nnnnn 000 ddddd 0110011", "aes32dsmi", Compute, kAes<true, kUnmixes>, Zknd},
    {"0001000 00000 nnnnn 001 ddddd 0010011", "sha256sum0", Compute, kI<kSha256Sum0>, Zknh},
    {"0001000 00001 nnnnn 001 ddddd 0010011", "sha256sum1", Compute, kI<kSha256Sum1>, Zknh},
    {"0001000 00010 nnnnn 001 ddddd 0010011", "sha256sig0", Compute, kI<kSha256Sig0>, Zknh},
    {"0001000 00011 nnnnn 001 ddddd 0010011", "sha256sig1", Compute, kI<kSha256Sig1>, Zknh},
    {"0101000 mmmmm nnnnn 000 ddddd 0110011", "sha512sum0r", Compute, kR<kSha512Sum0r>, Zknh},
    {"0101001 mmmmm nnnnn 000 ddddd 0110011", "sha512sum1r", Compute, kR<kSha512Sum1r>, Zknh},
    {"0101010 mmmmm nnnnn 000 ddddd 0110011", "sha512sig0l", Compute, kR<kSha512Sig0l>, Zknh},
    {"0101011 mmmmm nnnnn 000 ddddd 0110011", "sha512sig1l", Compute, kR<kSha512Sig1l>, Zknh},
    {"0101110 mmmmm nnnnn 000 ddddd 0110011", "sha512sig0h", Compute, kR<kSha512Sig0h>, Zknh},
    {"0101111 mmmmm nnnnn 000 ddddd 0110011", "sha512sig1h", Compute, kR<kSha512Sig1h>, Zknh},

    {"xxxxxxxxxxxxxxxxxxxxxxxxx     0x00111", "a floating-point transfer", Illegal, nullptr, F},
    {"xxxxxxxxxxxxxxxxxxxxxxxxx     100xx11", "a floating-point operation", Illegal, nullptr, F},
    {"xxxxxxxxxxxxxxxxxxxxxxxxx     1010011", "a floating-point operation", Illegal, nullptr, F},
    {"xxxxxxxxxxxxxxxxxxxxxxxxx     xxxxxxx", "illegal", Illegal},
});
// clang-format on

} // namespace

std::span<const Encoding> encodings() { return kEncodings; }

const Encoding& encoding_named(std::string_view name) {
    return *std::ranges::find(kEncodings.begin(), kEncodings.end() - 1, name, &Encoding::name);
}

void read_fields(Instruction& in, const Pattern& pattern, bool is_signed, u32 scale) {
    const Fields fields(pattern, in.word);
    const auto read = [&](char letter, u8& number) {
        if (fields.has(letter)) {
            number = static_cast<u8>(fields[letter] +
                                     (std::popcount(pattern.bits_of(letter)) == 3 ? 8 : 0));
        }
    };
    read('d', in.rd);
    read('r', in.rd);
    read('r', in.rs1);
    read('n', in.rs1);
    read('m', in.rs2);
    u32 joined = 0;
    u32 width = 0;
    for (char piece = 'A'; fields.has(piece); ++piece) {
        const auto count = static_cast<u32>(std::popcount(pattern.bits_of(piece)));
        joined = joined << count | fields[piece];
        width += count;
    }
    in.immediate =
        (is_signed && width != 0 ? sign_extend(joined, width) : joined) * scale | fields['u'];
}

// The sign of a shift's amount does no harm, since only its low bits count.
Instruction decode_word(u32 word) {
    const Encoding& row = *first_match(kEncodings, word);
    const bool is_upper = row.kind == Upper || row.kind == UpperPlusPc;
    const u32 scale = row.kind == Branch || row.kind == Jump ? 2 : 1;
    Instruction in{&row, row.name, row.any_of, word, 4};
    read_fields(in, row.pattern, true, is_upper ? 1 << 12 : scale);
    return in;
}

} // namespace pkbench::riscv
