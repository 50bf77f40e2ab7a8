// One call of an accelerator. It works on the guest's memory, and keeps a record of all that it
// did.
#pragma once

#include "exec/instruction_set.hpp"
#include "extensions/unit.hpp"

namespace pkbench::extensions {

class Call : public host::Call {
public:
    struct Deed {
        enum class Kind : u8 { Argument, Load, Store };
        Kind kind;
        u8 bytes;
        u32 address; // for an argument, its register
        u32 value;
        u32 overwritten = 0;
    };

    // `cpu` is at the function's entry.
    Call(const Cpu& cpu, const InstructionSet::Traits& traits, Memory& memory)
        : cpu_(cpu), traits_(traits), memory_(memory) {}

    // Throws Fault. It changes memory, but no register.
    void run(Unit& unit);
    void give_result(Cpu& cpu) const;
    // These take back the stores, and make them again.
    void undo();
    void redo();

    [[nodiscard]] u32 entry() const { return cpu_.next & ~1U; }
    [[nodiscard]] u32 return_address() const { return cpu_.r[traits_.return_address]; }

    std::vector<Deed> deeds;
    std::vector<u32> results; // a word for each register
    u64 added_cycles = 0;

protected:
    // Notes the deed, and gives the value that the plug-in gets.
    virtual u32 note(const Deed& deed);

private:
    u32 argument(unsigned index) override;
    u32 load(u32 address, unsigned bytes) override;
    void store(u32 address, unsigned bytes, u32 value) override;
    void result(u64 value, unsigned words) override;
    void add_cycles(u64 cycles) override;

    [[nodiscard]] u32 read(u32 address, u32 bytes, u8 permission) const;
    void write(u32 address, u32 bytes, u32 value);

    const Cpu cpu_;
    const InstructionSet::Traits& traits_;
    Memory& memory_;
    u64 arguments_ = 0; // a bit for each register that has been read
};

} // namespace pkbench::extensions
