// The 32-bit encodings of loads and stores (sections A5.3.5 to A5.3.10).
#include "isa/arm/decode/encoding.hpp"

namespace pkbench::arm::decoding {
namespace {

bool is_load(const Instruction& in) { return bit(in.encoding, 20); }

// Reads the fields P, U and W, where the encoding has them. One with no base is PC-relative.
// LDRT and its kin are ordinary accesses, there being no memory protection.
Kind indexed(Instruction& in, const Fields& f) {
    in.rd = f.reg('t');
    in.subtract = f.has('U') && !f.is_set('U');
    in.write_back = f.is_set('W');
    if (in.write_back) {
        in.indexing = f.is_set('P') ? Indexing::PreIndexed : Indexing::PostIndexed;
    }
    if (!f.has('n')) {
        in.rn = kPc;
        in.pc_value &= ~3U;
    }
    const bool overlaps = in.write_back && (in.rn == in.rd || in.rn == in.rd2);
    return unless(overlaps || (f.has('P') && !f.is_set('P') && !in.write_back),
                  is_load(in) ? Kind::Load : Kind::Store);
}

Kind single(Instruction& in, const Fields& f) {
    constexpr std::array kWidths{Width::Byte, Width::Half,       Width::Word,
                                 Width::Word, Width::SignedByte, Width::SignedHalf};
    in.width = kWidths[f['v']];
    in.immediate = f['i'];
    if (f.has('m')) {
        set_shifted_operand(in, 0, f['i']);
    }
    const Kind kind = indexed(in, f);
    if (in.rd != kPc || (kind == Kind::Load && in.width == Width::Word)) {
        return kind;
    }
    in.rd = kZero; // PLD, PLI, or a hint that has no meaning yet
    return unless(kind != Kind::Load || in.write_back, Kind::Preload);
}

Kind dual(Instruction& in, const Fields& f) {
    in.width = Width::Double;
    in.immediate = 4 * f['i'];
    in.rd2 = f.reg('e');
    return unless(f['t'] == kPc || (is_load(in) && f['t'] == f['e']), indexed(in, f));
}

Kind multiple(Instruction& in, const Fields& f) {
    const u32 list = f['r'];
    in.register_list = static_cast<u16>(list);
    in.immediate = 0;
    in.write_back = f.is_set('W');
    in.before = in.subtract = bit(in.encoding, 24);
    const bool bad_pc = bit(list, kPc) && (!is_load(in) || bit(list, kLr));
    return unless(list == 0 || bit(list, kSp) || bad_pc || (in.write_back && bit(list, in.rn)),
                  is_load(in) ? Kind::LoadMultiple : Kind::StoreMultiple);
}

template <Width width>
Kind load_exclusive(Instruction& in, const Fields& f) {
    in.width = width;
    in.immediate = 4 * f['i'];
    return Kind::LoadExclusive;
}

template <Width width>
Kind store_exclusive(Instruction& in, const Fields& f) {
    load_exclusive<width>(in, f);
    in.rs = f.reg('e');
    return unless(in.rd == in.rn || in.rd == in.rs, Kind::StoreExclusive);
}

Kind table_branch(Instruction& in, const Fields& f) {
    in.rd = kPc;
    in.rn = f.reg('b');
    in.width = f.is_set('v') ? Width::Half : Width::Byte;
    set_shifted_operand(in, 0, f['v']);
    return Kind::TableBranch;
}

constexpr std::string_view kLoads = "LDRB LDRH LDR - LDRSB LDRSH - -";
constexpr std::string_view kStores = "STRB STRH STR -";

// clang-format off
constexpr auto kRows = std::to_array<Encoding>({
    // Multiple. PUSH and POP are STMDB and LDM on the SP.
    {"1110100 010Wv nnnn  rrrrrrrrrrrrrrrr", "STM LDM",     multiple},
    {"1110100 100Wv nnnn  rrrrrrrrrrrrrrrr", "STMDB LDMDB", multiple},

    // Dual or exclusive, and table branch
    {"1110100 00100 nnnn  eeee dddd iiii iiii", "STREX",     store_exclusive<Width::Word>},
    {"1110100 00101 nnnn  dddd 1111 iiii iiii", "LDREX",     load_exclusive<Width::Word>},
    {"1110100 01100 nnnn  eeee 1111 0100 dddd", "STREXB",    store_exclusive<Width::Byte>},
    {"1110100 01100 nnnn  eeee 1111 0101 dddd", "STREXH",    store_exclusive<Width::Half>},
    {"1110100 01101 bbbb  1111 0000 000v mmmm", "TBB TBH",   table_branch},
    {"1110100 01101 nnnn  dddd 1111 0100 1111", "LDREXB",    load_exclusive<Width::Byte>},
    {"1110100 01101 nnnn  dddd 1111 0101 1111", "LDREXH",    load_exclusive<Width::Half>},
    {"1110100 0x10x xxxx  xxxx xxxx xxxx xxxx", "-",         plain<Kind::Undefined>},
    {"1110100 1U101 1111  tttt eeee iiii iiii", "LDRD",      dual},
    {"1110100 PU1Wv nnnn  tttt eeee iiii iiii", "STRD LDRD", dual},

    // Single
    {"1111100 vUvv1 1111  tttt iiiiiiiiiiii",   kLoads,  single},
    {"1111100 v1vv1 nnnn  tttt iiiiiiiiiiii",   kLoads,  single},
    {"1111100 v0vv1 nnnn  tttt 1PUW iiiiiiii",  kLoads,  single},
    {"1111100 v0vv1 nnnn  tttt 000000 ii mmmm", kLoads,  single},
    {"1111100 01vv0 nnnn  tttt iiiiiiiiiiii",   kStores, single},
    {"1111100 00vv0 nnnn  tttt 1PUW iiiiiiii",  kStores, single},
    {"1111100 00vv0 nnnn  tttt 000000 ii mmmm", kStores, single},
});
// clang-format on

} // namespace

constinit const Table kLoadsAndStores = kRows;

} // namespace pkbench::arm::decoding
