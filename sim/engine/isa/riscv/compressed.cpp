// The C extension. Each of its instructions stands for one of 32 bits.
#include "isa/riscv/instruction.hpp"

namespace pkbench::riscv {
namespace {

// A register that neither the row nor its pattern gives is x0.
struct Compressed {
    Pattern pattern;
    std::string_view name;
    std::string_view stands_for = "illegal";
    i32 scale = 1; // of the immediate, which is signed if this is negative
    u8 rs1 = 0;
    u8 rd = 0;
};

// clang-format off
constexpr auto kCompressed = std::to_array<Compressed>({
    {"000 00000000 xxx 00",    "reserved"},
    {"000 BBAAAADC ddd 00",    "c.addi4spn", "addi", 4, kSp},
    {"010 BBB nnn CA ddd 00",  "c.lw", "lw", 4},
    {"110 BBB nnn CA mmm 00",  "c.sw", "sw", 4},

    {"000 A rrrrr BBBBB 01",   "c.addi", "addi", -1},
    {"001 AGCCBEDHHHF 01",     "c.jal", "jal", -2, 0, kRa},
    {"010 A ddddd BBBBB 01",   "c.li", "addi", -1},
    {"011 0 xxxxx 00000 01",   "reserved"},
    {"011 A 00010 ECBBD 01",   "c.addi16sp", "addi", -16, kSp, kSp},
    {"011 A ddddd BBBBB 01",   "c.lui", "lui", -4096},
    {"100 0 00 rrr AAAAA 01",  "c.srli", "srli"},
    {"100 0 01 rrr AAAAA 01",  "c.srai", "srai"},
    {"100 A 10 rrr BBBBB 01",  "c.andi", "andi", -1},
    {"100 0 11 rrr 00 mmm 01", "c.sub", "sub"},
    {"100 0 11 rrr 01 mmm 01", "c.xor", "xor"},
    {"100 0 11 rrr 10 mmm 01", "c.or", "or"},
    {"100 0 11 rrr 11 mmm 01", "c.and", "and"},
    {"101 AGCCBEDHHHF 01",     "c.j", "jal", -2},
    {"110 ADD nnn BBEEC 01",   "c.beqz", "beq", -2},
    {"111 ADD nnn BBEEC 01",   "c.bnez", "bne", -2},

    {"000 0 rrrrr AAAAA 10",   "c.slli", "slli"},
    {"010 x 00000 xxxxx 10",   "reserved"},
    {"010 B ddddd CCCAA 10",   "c.lwsp", "lw", 4, kSp},
    {"100 0 00000 00000 10",   "reserved"},
    {"100 0 nnnnn 00000 10",   "c.jr", "jalr"},
    {"100 0 ddddd mmmmm 10",   "c.mv", "add"},
    {"100 1 00000 00000 10",   "c.ebreak", "ebreak"},
    {"100 1 nnnnn 00000 10",   "c.jalr", "jalr", 1, 0, kRa},
    {"100 1 rrrrr mmmmm 10",   "c.add", "add"},
    {"110 BBBBAA mmmmm 10",    "c.swsp", "sw", 4, kSp},

    {"xx1 xxxxxxxxxxx x0",     "a floating-point transfer", "a floating-point transfer"},
    {"xxx xxxxxxxxxxx xx",     "reserved"},
});
// clang-format on

} // namespace

Instruction decode_compressed(u32 halfword) {
    const Compressed& row = *first_match(kCompressed, halfword);
    const Encoding& full = encoding_named(row.stands_for);
    const Extensions any_of = full.kind == Kind::Illegal ? full.any_of : C;
    Instruction in{&full, row.name, any_of, halfword, 2, row.rd, row.rs1};
    read_fields(in, row.pattern, row.scale < 0, static_cast<u32>(std::abs(row.scale)));
    return in;
}

} // namespace pkbench::riscv
