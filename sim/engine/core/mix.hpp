// The counts that follow from the instructions alone, and so are the same on every core.
#pragma once

#include "trace/observer.hpp"

namespace pkbench::timing {

class Mix {
public:
    // Counts `runs` of the operation as if its condition held each time.
    void add(const Operation& op, u64 runs) {
        const bool multiplies = op.kind == Class::Multiply || op.kind == Class::MultiplyLong;
        instructions_ += runs;
        loads_ += op.loads * runs;
        stores_ += op.stores * runs;
        multiplies_ += multiplies ? runs : 0;
        branches_ += op.branches() ? runs : 0;
        if (op.loads + op.stores > 0) {
            (op.loads > 0 ? mix_load_ : mix_store_) += runs;
        } else if (!multiplies) {
            (op.branches() ? mix_branch_ : mix_alu_) += runs;
        }
    }

    void add(const Skipped& skipped) {
        skipped_.loads += skipped.loads;
        skipped_.stores += skipped.stores;
        skipped_.multiplies += skipped.multiplies;
    }

    [[nodiscard]] Counts counts() const {
        return {{"instructions", instructions_},
                {"loads", loads_ - skipped_.loads},
                {"stores", stores_ - skipped_.stores},
                {"multiplies", multiplies_ - skipped_.multiplies},
                {"branches", branches_},
                {"mix_alu", mix_alu_},
                {"mix_multiply", multiplies_},
                {"mix_load", mix_load_},
                {"mix_store", mix_store_},
                {"mix_branch", mix_branch_}};
    }

private:
    u64 instructions_ = 0;
    u64 loads_ = 0;
    u64 stores_ = 0;
    u64 multiplies_ = 0;
    u64 branches_ = 0;
    u64 mix_alu_ = 0;
    u64 mix_load_ = 0;
    u64 mix_store_ = 0;
    u64 mix_branch_ = 0;
    Skipped skipped_;
};

} // namespace pkbench::timing
