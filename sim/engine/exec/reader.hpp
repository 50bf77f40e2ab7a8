// Reads instructions and blocks of them from the guest's memory.
#pragma once

#include <optional>
#include <span>

#include "exec/translate.hpp"

namespace pkbench::arm {

class Reader final : public Code {
public:
    Reader(const Memory& memory, Isa isa) : memory_(memory), isa_(isa) {}

    [[nodiscard]] std::optional<Operation> operation_at(u32 pointer) const override;
    // Empty if there is no code there. A block ends before any of `breakpoints`.
    [[nodiscard]] Decoded block_at(u32 pointer, u8 it_state,
                                   std::span<const u32> breakpoints) const;

private:
    [[nodiscard]] std::optional<u32> read(u32 address, u32 size) const;
    [[nodiscard]] std::optional<Instruction> instruction_at(u32 pointer, u8 it_state) const;

    const Memory& memory_;
    Isa isa_;
};

} // namespace pkbench::arm
