#include "isa/arm/choose.hpp"
#include "isa/arm/semantics/products.hpp"
#include "isa/arm/semantics/transfers.hpp"
#include "isa/pairs.hpp"

namespace pkbench::arm {

Handler pair_handler(Handler first, Handler second) {
    using enum Opcode;
    using enum Operand;
    using enum Indexing;
    using enum Width;
    using Alu = DataProcessing;
    // The branches are on EQ, NE, GE, LT, GT and LE.
    using WithBranches = Pairs<FlagsPass{0}, FlagsPass{1}, FlagsPass{10}, FlagsPass{11},
                               FlagsPass{12}, FlagsPass{13}>;
    return WithBranches::find<SingleForm{true, Word, Offset}, SingleForm{false, Word, Offset},
                              SingleForm{true, Word, PreIndexed}, SingleForm{true, Double, Offset},
                              SingleForm{true, Word, Offset, Lsl}, Alu{Mov, Register},
                              Alu{Mov, Immediate}, Alu{Mov, Lsl}, Alu{Mov, Lsr}, Alu{Add, Register},
                              Alu{Add, Immediate}, Alu{Add, Register, true}, Alu{Adc, Immediate},
                              Alu{Sub, Immediate}, Alu{Cmp, Register}, Alu{Cmp, Immediate},
                              Alu{And, Immediate}, Alu{Eor, Register}, Alu{Eor, Lsl}, Alu{Eor, Lsr},
                              MultiplyLong{false, true, false}>(first, second);
}

} // namespace pkbench::arm
