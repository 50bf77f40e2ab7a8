// Tells observers what an accelerator did, as batches of the operations that Activity describes.
#pragma once

#include "exec/interpreter.hpp"
#include "extensions/call.hpp"

namespace pkbench::extensions {

class Traffic {
public:
    using Show = std::function<void(const Batch&)>;

    Traffic(Interpreter& interpreter, const Code& code, Show show)
        : interpreter_(interpreter), code_(code), show_(std::move(show)) {}

    void show(const Unit& unit, const Call& call, bool measured);
    void forget_code() { exits_.clear(); }
    // What the measured calls add to the counts of any machine with L1s.
    [[nodiscard]] const Counts& counts() const { return counts_; }

private:
    void add_work(u64 cycles);
    void add_word(u32 address, bool stores);
    void add(Activity activity, u32 amount, bool stores = false);
    void end_burst();
    void flush();

    Interpreter& interpreter_;
    const Code& code_;
    Show show_;
    std::map<std::tuple<u32, Activity, u32, bool>, u32> exits_; // the first is the function
    Counts counts_;

    // Of the call that is being shown.
    const Unit* unit_ = nullptr;
    u32 entry_ = 0;
    std::vector<Visit> visits_;
    std::vector<Access> data_;
    struct {
        u32 end = 0;
        u32 bytes = 0;
        bool stores = false;
    } burst_;
};

} // namespace pkbench::extensions
