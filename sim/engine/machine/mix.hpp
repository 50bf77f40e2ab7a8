// The counts that follow from the instructions alone, and so are the same on every core.
#pragma once

#include "trace/observer.hpp"

namespace pkbench::timing {

class Mix {
public:
    // Counts `runs` of the block as if each condition held each time.
    void add(const Block& block, u64 runs) {
        for (const Operation& op : block) {
            add(op, op.is_instruction() ? runs : 0);
        }
    }

    [[nodiscard]] Counts counts() const {
        return {{"instructions", instructions_}, {"loads", loads_},       {"stores", stores_},
                {"multiplies", multiplies_},     {"branches", branches_}, {"mix_alu", mix_alu_},
                {"mix_multiply", multiplies_},   {"mix_load", mix_load_}, {"mix_store", mix_store_},
                {"mix_branch", mix_branch_}};
    }

private:
    void add(const Operation& op, u64 runs) {
        const bool multiplies = op.kind == Class::Multiply || op.kind == Class::MultiplyLong;
        instructions_ += runs;
        loads_ += op.loads * runs;
        stores_ += op.stores * runs;
        multiplies_ += multiplies ? runs : 0;
        branches_ += op.branches() ? runs : 0;
        if (op.transfers()) {
            (op.loads > 0 ? mix_load_ : mix_store_) += runs;
        } else if (!multiplies) {
            (op.branches() ? mix_branch_ : mix_alu_) += runs;
        }
    }

    u64 instructions_ = 0;
    u64 loads_ = 0;
    u64 stores_ = 0;
    u64 multiplies_ = 0;
    u64 branches_ = 0;
    u64 mix_alu_ = 0;
    u64 mix_load_ = 0;
    u64 mix_store_ = 0;
    u64 mix_branch_ = 0;
};

} // namespace pkbench::timing
