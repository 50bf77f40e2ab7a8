// Runs the guest a batch at a time, decoding each block once and linking it to its successors.
#pragma once

#include <deque>
#include <optional>
#include <unordered_map>
#include <vector>

#include "exec/translate.hpp"

namespace pkbench::arm {

class Interpreter final : private Code {
public:
    // A batch always ends just before the instruction at a breakpoint.
    Interpreter(Memory& memory, const Cpu& cpu, u32 stack_limit, std::vector<u32> breakpoints);

    // Runs at least one block. The batch is valid until the next call.
    Batch run();

    Cpu& cpu() { return context_.cpu; }
    // The SVC or undefined instruction that ended the last batch, if one did. It is the caller's to
    // carry out.
    [[nodiscard]] const Instruction* trap() const;

    [[nodiscard]] u32 lowest_sp() const { return context_.lowest_sp; }
    void reset_lowest_sp(u32 sp) { context_.lowest_sp = sp; }

    // Once the code is stale it must be forgotten before the next run, which renumbers the exits.
    [[nodiscard]] bool code_is_stale() const;
    void forget_code();

private:
    [[nodiscard]] bool is_breakpoint(u32 address) const;
    [[nodiscard]] std::optional<Instruction> fetch(u32 address) const;
    [[nodiscard]] std::optional<Operation> operation_at(u32 pointer) const override;
    [[nodiscard]] Decoded decode_block(u32 address) const;
    const Op* first_op(u32 address);
    void link(const Op* first);
    [[nodiscard]] u32 address_after_stop() const;

    Context context_;
    std::vector<u32> breakpoints_;
    LazyArray<Access> trace_;
    LazyArray<Op> ops_;
    u32 op_count_ = 0;
    std::deque<Decoded> blocks_;
    std::vector<Exit> exits_;
    std::vector<const Instruction*> last_instructions_; // of each exit's block
    std::unordered_map<u32, const Op*> first_ops_;
    u32 last_branch_ = 0;
};

} // namespace pkbench::arm
