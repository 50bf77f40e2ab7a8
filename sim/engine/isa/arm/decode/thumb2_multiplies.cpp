// The encodings of multiplies, divisions and absolute differences (sections A5.3.16 and A5.3.17).
#include "isa/arm/decode/encoding.hpp"

namespace pkbench::arm::decoding {
namespace {

using enum Kind;
using enum Needs;

// As in ARM code, the factors go in rm and rs, and the addend, or the result's low word, in rn.
template <Kind kind>
Kind product(Instruction& in, const Fields& f) {
    in.rs = in.rm;
    in.rm = in.rn;
    in.rn = f.reg('a');
    in.accumulate = f.has('a');
    return kind;
}

template <Kind kind>
Kind long_product(Instruction& in, const Fields& f) {
    return unless(f['a'] == f['d'], product<kind>(in, f));
}

template <Kind kind>
Kind of_halves(Instruction& in, const Fields& f) {
    in.top_of_rm = bit(f['v'], 1);
    in.top_of_rs = bit(f['v'], 0);
    return kind == MultiplyHalvesLong ? long_product<kind>(in, f) : product<kind>(in, f);
}

template <bool accumulate>
Kind of_words(Instruction& in, const Fields& f) {
    const Kind kind = long_product<MultiplyLong>(in, f);
    in.is_signed = !f.is_set('v');
    in.accumulate = accumulate;
    return kind;
}

template <Kind kind, bool subtract>
Kind summed(Instruction& in, const Fields& f) {
    in.subtract = subtract;
    return kind == MultiplyDualLong ? long_product<kind>(in, f) : product<kind>(in, f);
}

Kind divide(Instruction& in, const Fields& f) {
    in.is_signed = !f.is_set('v');
    return product<Divide>(in, f);
}

// clang-format off
constexpr auto kRows = std::to_array<Encoding>({
    {"111110110 000 nnnn  1111 dddd 0000 mmmm", "MUL",                         product<Multiply>},
    {"111110110 000 nnnn  aaaa dddd 0000 mmmm", "MLA",                         product<Multiply>},
    {"111110110 000 nnnn  aaaa dddd 0001 mmmm", "MLS",                         product<MultiplySubtract>},
    {"111110110 001 nnnn  1111 dddd 00vv mmmm", "SMULBB SMULBT SMULTB SMULTT", of_halves<MultiplyHalves>, Dsp},
    {"111110110 001 nnnn  aaaa dddd 00vv mmmm", "SMLABB SMLABT SMLATB SMLATT", of_halves<MultiplyHalves>, Dsp},
    {"111110110 010 nnnn  1111 dddd 000v mmmm", "SMUAD SMUADX",                summed<MultiplyDual, false>, Dsp},
    {"111110110 010 nnnn  aaaa dddd 000v mmmm", "SMLAD SMLADX",                summed<MultiplyDual, false>, Dsp},
    {"111110110 011 nnnn  1111 dddd 000v mmmm", "SMULWB SMULWT",               of_halves<MultiplyWordHalf>, Dsp},
    {"111110110 011 nnnn  aaaa dddd 000v mmmm", "SMLAWB SMLAWT",               of_halves<MultiplyWordHalf>, Dsp},
    {"111110110 100 nnnn  1111 dddd 000v mmmm", "SMUSD SMUSDX",                summed<MultiplyDual, true>, Dsp},
    {"111110110 100 nnnn  aaaa dddd 000v mmmm", "SMLSD SMLSDX",                summed<MultiplyDual, true>, Dsp},
    {"111110110 101 nnnn  1111 dddd 000v mmmm", "SMMUL SMMULR",                summed<MultiplyHigh, false>, Dsp},
    {"111110110 101 nnnn  aaaa dddd 000v mmmm", "SMMLA SMMLAR",                summed<MultiplyHigh, false>, Dsp},
    {"111110110 110 nnnn  aaaa dddd 000v mmmm", "SMMLS SMMLSR",                summed<MultiplyHigh, true>, Dsp},
    {"111110110 111 nnnn  1111 dddd 0000 mmmm", "USAD8",                       product<SumOfDifferences>, Dsp},
    {"111110110 111 nnnn  aaaa dddd 0000 mmmm", "USADA8",                      product<SumOfDifferences>, Dsp},

    // Here a is the manual's RdLo, and d is RdHi.
    {"111110111 0v0 nnnn  aaaa dddd 0000 mmmm", "SMULL UMULL",                     of_words<false>},
    {"111110111 0v1 nnnn  1111 dddd 1111 mmmm", "SDIV UDIV",                       divide},
    {"111110111 1v0 nnnn  aaaa dddd 0000 mmmm", "SMLAL UMLAL",                     of_words<true>},
    {"111110111 100 nnnn  aaaa dddd 10vv mmmm", "SMLALBB SMLALBT SMLALTB SMLALTT", of_halves<MultiplyHalvesLong>, Dsp},
    {"111110111 100 nnnn  aaaa dddd 110v mmmm", "SMLALD SMLALDX",                  summed<MultiplyDualLong, false>, Dsp},
    {"111110111 101 nnnn  aaaa dddd 110v mmmm", "SMLSLD SMLSLDX",                  summed<MultiplyDualLong, true>, Dsp},
    {"111110111 110 nnnn  aaaa dddd 0110 mmmm", "UMAAL",                           long_product<MultiplyAddAdd>, Dsp},
});
// clang-format on

} // namespace

constinit const Table kMultiplies = kRows;

} // namespace pkbench::arm::decoding
