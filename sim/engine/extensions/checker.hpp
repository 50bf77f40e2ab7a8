// Holds accelerators to the functions that they replace, in a run that is not timed. At each call
// the plug-in runs first, and its stores go to a copy of memory. Then the function runs, and the
// two are compared. Its methods throw Fault.
#pragma once

#include "extensions/call.hpp"
#include "os/witness.hpp"
#include "trace/observer.hpp"

namespace pkbench::extensions {

class Checker final : public Observer, public os::Witness {
public:
    // The function is made to return here, where there is no code.
    static constexpr u32 kReturn = 0xffff'fff0;

    Checker(const InstructionSet& isa, const Code& code, Memory& memory);

    [[nodiscard]] bool is_in_call() const { return call_ != nullptr; }
    // `cpu` is at the function's entry.
    void begin(Unit& unit, Cpu& cpu);
    // `cpu` is at kReturn. What the function left on the stack from `lowest_sp` up is of no
    // account.
    void end(Cpu& cpu, u32 lowest_sp);
    // For something that the function under way does, and an accelerator cannot.
    [[noreturn]] void fail(const std::string& difference) const;

    void observe(const Batch& batch, bool measured) override;
    void discarded(u32 address, u32 size) override { touch(window::offset(address), size); }
    void copied(u32 /*from*/, u32 to, u32 size) override { discarded(to, size); }
    void read_file(const os::File& /*file*/, u64 /*position*/, u32 address, u32 size) override {
        discarded(address, size);
    }
    void wrote_file(const os::File& /*file*/, u64 /*position*/, u32 /*address*/,
                    u32 /*size*/) override {}
    void called(const os::Witness::Call& /*call*/) override {}
    void saved(u32 /*reg*/, u32 /*address*/) override {}
    void restored(u32 /*reg*/, u32 /*address*/) override {}
    void replaced(u32 /*reg*/) override {}

private:
    void touch(u32 offset, u32 size);
    void compare_results(const Cpu& cpu) const;
    void compare_memory(u32 dead_start, u32 dead_end) const;
    [[nodiscard]] bool caller_reads(u32 number) const;

    const InstructionSet::Traits& traits_;
    const Code& code_;
    Memory& memory_;
    LazyArray<u8> expected_; // by window offset; equal to memory but in the pages that are touched
    std::vector<u8> is_touched_;
    std::vector<u32> touched_;

    const Unit* unit_ = nullptr;
    std::unique_ptr<extensions::Call> call_;
    Cpu at_entry_;
};

} // namespace pkbench::extensions
