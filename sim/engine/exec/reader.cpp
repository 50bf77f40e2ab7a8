#include "exec/reader.hpp"

#include <algorithm>

#include "isa/arm/describe.hpp"
#include "isa/arm/thumb2/decode.hpp"

namespace pkbench::arm {
namespace {

// Whether `last` closes a loop that does nothing, as `for (;;) {}` compiles to.
bool closes_empty_loop(const Instruction& last, const Decoded& before, u32 start) {
    const auto is_hint = [](const Instruction& in) { return in.kind == Kind::Hint; };
    return last.kind == Kind::Branch && !last.conditional() && !last.link &&
           last.immediate == start && std::ranges::all_of(before.instructions, is_hint);
}

} // namespace

std::optional<u32> Reader::read(u32 address, u32 size) const {
    if (address % size != 0 || !memory_.allows(address, size, Memory::kExecute)) {
        return std::nullopt;
    }
    u32 value = 0;
    std::memcpy(&value, memory_.view(address, size).data(), size);
    return value;
}

std::optional<Instruction> Reader::instruction_at(u32 pointer, u8 it_state) const {
    const bool thumb = bit(pointer, 0);
    const u32 address = pointer & ~1U;
    const std::optional<u32> first = read(address, thumb ? 2 : 4);
    if (!first) {
        return std::nullopt;
    }
    const std::optional<u32> second = thumb ? read(address + 2, 2) : std::nullopt;
    if (isa_ == Isa::V5TE) {
        return thumb ? decode_thumb(address, *first, second.value_or(0))
                     : decode_arm(address, *first);
    }
    if (!thumb || (starts_wide_instruction(*first) && !second)) {
        return std::nullopt;
    }
    return decode_thumb2(address, *first, second.value_or(0), it_state, isa_);
}

std::optional<Operation> Reader::operation_at(u32 pointer) const {
    const std::optional<Instruction> in = instruction_at(pointer, 0);
    return in ? std::optional(describe(*in, isa_)) : std::nullopt;
}

Decoded Reader::block_at(u32 pointer, u8 it_state, std::span<const u32> breakpoints) const {
    const u32 start = pointer;
    Decoded block;
    while (std::optional<Instruction> in = instruction_at(pointer, it_state)) {
        if (isa_ != Isa::V5TE && closes_empty_loop(*in, block, start)) {
            in->kind = Kind::Sleep;
        }
        block.instructions.push_back(*in);
        block.operations.push_back(describe(*in, isa_));
        pointer = in->next();
        it_state = in->it_state_after;
        if (in->branches() || in->traps() || block.operations.size() == kMaxBlockInstructions ||
            std::ranges::find(breakpoints, pointer & ~1U) != breakpoints.end()) {
            break;
        }
    }
    return block;
}

} // namespace pkbench::arm
