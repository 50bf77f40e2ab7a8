// Handlers for pairs of the commonest ops, which halve the host's indirect jumps.
#include "exec/exits.hpp"
#include "exec/run.hpp"

namespace pkbench::arm {
namespace {

using enum Opcode;
using enum Operand;
using enum Indexing;

template <Semantics execute>
struct Arithmetic {
    template <Handler then>
    static constexpr Handler kFollowedBy = run_arithmetic<execute, then>;
};

template <Opcode opcode, Operand form, bool set_flags = is_comparison(opcode)>
using Alu = Arithmetic<data_processing<opcode, form, set_flags>>;

template <bool load, Indexing indexing, Width width = Width::Word, Operand form = Immediate>
struct Transfer {
    template <Handler then>
    static constexpr Handler kFollowedBy =
        run_transfer<Single<load, width, indexing, form, false>, then>;
};

template <class... Common>
struct Pairs {
    // A common op can be followed by another, or by an exit on EQ, NE, GE, LT, GT or LE.
    static constexpr auto kSeconds =
        std::to_array<Handler>({Common::template kFollowedBy<dispatch>..., direct_exit,
                                conditional_exit<0>, conditional_exit<1>, conditional_exit<10>,
                                conditional_exit<11>, conditional_exit<12>, conditional_exit<13>});

    static Handler find(Handler first, Handler second) {
        const auto place = static_cast<u32>(std::ranges::find(kSeconds, second) - kSeconds.begin());
        return specialise<kSeconds.size()>(place, [&](auto each) {
            constexpr std::array kPairs{Common::template kFollowedBy<kSeconds[each()]>...};
            const auto row =
                static_cast<u32>(std::ranges::find(kSeconds, first) - kSeconds.begin());
            return row < kPairs.size() ? kPairs[row] : nullptr;
        });
    }
};

} // namespace

Handler pair_handler(Handler first, Handler second) {
    return Pairs<Transfer<true, Offset>, Transfer<false, Offset>, Transfer<true, PreIndexed>,
                 Transfer<true, Offset, Width::Double>, Transfer<true, Offset, Width::Word, Lsl>,
                 Alu<Mov, Register>, Alu<Mov, Immediate>, Alu<Mov, Lsl>, Alu<Mov, Lsr>,
                 Alu<Add, Register>, Alu<Add, Immediate>, Alu<Add, Register, true>,
                 Alu<Adc, Immediate>, Alu<Sub, Immediate>, Alu<Cmp, Register>, Alu<Cmp, Immediate>,
                 Alu<And, Immediate>, Alu<Eor, Register>, Alu<Eor, Lsl>, Alu<Eor, Lsr>,
                 Arithmetic<multiply_long<false, true, false>>>::find(first, second);
}

} // namespace pkbench::arm
