#include "isa/pairs.hpp"

#include "isa/riscv/instruction.hpp"
#include "isa/riscv/semantics/integer.hpp"
#include "isa/riscv/semantics/transfers.hpp"

namespace pkbench::riscv {

Handler pair_handler(Handler first, Handler second) {
    using WithBranches = Pairs<Comparison<kEqual>{}, Comparison<kUnequal>{}, Comparison<kLess>{}>;
    return WithBranches::find<Loading<u32>{}, Storing<u32>{}, WithImmediate<kAdd>{},
                              WithImmediate<kSll>{}, WithImmediate<kSrl>{}, WithRegister<kAdd>{},
                              WithRegister<kXor>{}, WithRegister<kOr>{}, WithRegister<kSltu>{},
                              WithRegister<kMul>{}>(first, second);
}

} // namespace pkbench::riscv
