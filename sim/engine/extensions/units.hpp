// A run's custom instructions and accelerators. They stand in front of its instruction set.
#pragma once

#include "exec/instruction_set.hpp"
#include "extensions/unit.hpp"
#include "trace/observer.hpp"

namespace pkbench::extensions {

class Units final : public Decoder, public Observer {
public:
    // Unless it `replaces` them, the accelerators' functions keep their own code.
    Units(std::span<const Wanted> wanted, const InstructionSet& isa, bool replaces);

    [[nodiscard]] bool empty() const { return all_.empty(); }
    [[nodiscard]] std::vector<u32> entries() const;
    // The accelerator of the function that starts here, or null.
    [[nodiscard]] Unit* accelerator_at(u32 pointer) const;
    // Whether the guest's registers and memory may not be all of its state.
    [[nodiscard]] bool has_hidden_state() const { return has_hidden_state_; }

    // A replaced function is one instruction, which returns.
    bool decode(u32 pointer, u32 mode, Decoded& block) const override;
    [[nodiscard]] std::optional<Operation> operation_at(u32 pointer) const override;

    void observe(const Batch& batch, bool measured) override;
    void report(Counts& counts) const;

private:
    static void execute(const Op* op, Context* context, Access* trace, u8* memory, u32 visit_tag);
    [[nodiscard]] std::optional<InstructionSet::Custom> custom_at(u32 pointer, u32 mode) const;
    void add_custom(InstructionSet::Custom custom, Decoded& block) const;
    void add_return(u32 pointer, Decoded& block) const;

    const InstructionSet& isa_;
    bool replaces_;
    bool has_hidden_state_ = false;
    std::deque<Unit> all_;
    std::array<Unit*, kCustomInstructions> instructions_{};
    std::array<Semantics, kCustomInstructions> semantics_{};
    std::map<u32, Unit*> accelerators_; // by the address of each function
};

} // namespace pkbench::extensions
