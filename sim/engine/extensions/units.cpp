#include "extensions/units.hpp"

#include "observers/leaks/secrets.hpp"
#include "os/failure.hpp"

namespace pkbench::extensions {
namespace {

using Role = Step::Role;

// A custom instruction's `immediate` has its number, and above that the register for the high word.
constexpr u32 number_in(const Operands& op) { return op.immediate % kCustomInstructions; }
constexpr u32 high_in(const Operands& op) { return op.immediate / kCustomInstructions; }

// Nothing is known of what a plug-in computes, so one secret bit makes all of its results secret.
void track(const void* meaning, leaks::Secrets& core, const Operands& op) {
    Unit& unit = **static_cast<Unit* const*>(meaning);
    const u32 given = core.r(op.rn).secret | core.r(op.rm).secret | core.r(op.rs).secret;
    const bool is_secret = given != 0 || unit.holds_secret;
    unit.holds_secret = (is_secret || core.in_doubt) && unit.hosted.may_have_state();
    const leaks::Bits result{0, is_secret ? leaks::kAll : 0};
    if (high_in(op) != kZero) {
        core.set(high_in(op), result);
    }
    core.set(op.rd, result);
}

} // namespace

Units::Units(std::span<const Wanted> wanted, const InstructionSet& isa, bool replaces)
    : isa_(isa), replaces_(replaces) {
    for (const Wanted& each : wanted) {
        Unit& unit = all_.emplace_back(each);
        for (const auto& [address, name] : each.functions) {
            accelerators_[address] = &unit;
        }
        if (unit.hosted.kind() == "instruction") {
            const u32 number = unit.hosted.number;
            instructions_.at(number) = &unit;
            semantics_[number] = {execute, static_cast<const void*>(&instructions_[number]),
                                  nullptr, track, nullptr};
            has_hidden_state_ |= unit.hosted.may_have_state();
        }
    }
}

std::vector<u32> Units::entries() const {
    std::vector<u32> addresses;
    addresses.reserve(accelerators_.size());
    for (const auto& [address, unit] : accelerators_) {
        addresses.push_back(address);
    }
    return addresses;
}

Unit* Units::accelerator_at(u32 pointer) const {
    const auto found = accelerators_.find(pointer & ~1U);
    return found != accelerators_.end() ? found->second : nullptr;
}

void Units::execute(PKBENCH_HANDLER_PARAMETERS) {
    Unit& unit = *static_cast<Units*>(context->decoder)->instructions_[number_in(*op)];
    std::array<u32, kRegisters>& r = context->cpu.r;
    ++unit.uses;
    const u64 result = unit.hosted.operands == 2
                           ? unit.instruction().execute(r[op->rn], r[op->rm])
                           : unit.instruction().execute(r[op->rn], r[op->rm], r[op->rs]);
    if (high_in(*op) != kZero) {
        r[high_in(*op)] = static_cast<u32>(result >> 32);
    }
    r[op->rd] = static_cast<u32>(result);
    PKBENCH_GO_TO(op + 1);
}

// One that no plug-in has is left to the instruction set, to which it is undefined.
std::optional<InstructionSet::Custom> Units::custom_at(u32 pointer, u32 mode) const {
    const auto custom = isa_.custom_at(pointer, mode);
    return custom && instructions_[custom->operation.custom] != nullptr ? custom : std::nullopt;
}

bool Units::decode(u32 pointer, u32 mode, Decoded& block) const {
    if (replaces_ && accelerator_at(pointer) != nullptr) {
        add_return(pointer, block);
    } else if (const auto custom = custom_at(pointer, mode)) {
        add_custom(*custom, block);
    } else {
        return isa_.decode(pointer, mode, block);
    }
    return true;
}

std::optional<Operation> Units::operation_at(u32 pointer) const {
    const bool is_ours = accelerator_at(pointer) != nullptr || custom_at(pointer, 0);
    return is_ours ? Decoder::operation_at(pointer) : isa_.operation_at(pointer);
}

void Units::add_custom(InstructionSet::Custom custom, Decoded& block) const {
    const u32 number = custom.operation.custom;
    const Unit& unit = *instructions_[number];
    custom.operation.kind = unit.kind;
    block.begin(custom.operation, custom.mode_after);
    if (custom.condition != kAlways) {
        block.add(Role::Guard).condition = custom.condition;
    }
    const u32 given = custom.has_third ? 3 : 2;
    if (given == unit.hosted.operands) {
        custom.registers.immediate = (custom.high * kCustomInstructions) + number;
        block.add(Role::Compute, custom.registers, &semantics_[number]);
        return;
    }
    block.add(Role::Trap);
    block.trap = [&unit, given](Cpu& /*cpu*/) -> Marker {
        throw os::Failure("gives the instruction " + unit.name() + " " + std::to_string(given) +
                          " operands, and it takes " + std::to_string(unit.hosted.operands));
    };
}

void Units::add_return(u32 pointer, Decoded& block) const {
    const InstructionSet::Traits& traits = isa_.traits;
    // It has the size of the shortest instruction that can be there, so it lies in one word.
    const u8 size = pointer % 4 == 0 ? 4 : 2;
    block.begin({.address = pointer & ~1U,
                 .next = pointer + size,
                 .size = size,
                 .kind = Class::Branch,
                 .flow = Flow::Return,
                 .stack_pointer = traits.stack_pointer,
                 .link = traits.return_address,
                 .reads = set_of(traits.return_address)});
    block.add(Role::Jump, {.immediate = ~0U, .rm = traits.return_address, .rs = 0});
}

void Units::observe(const Batch& /*batch*/, bool measured) {
    for (Unit& unit : all_) {
        unit.hosted.end_batch(measured);
    }
}

void Units::report(Counts& counts) const {
    for (const Unit& unit : all_) {
        unit.hosted.report(counts, "core");
    }
}

} // namespace pkbench::extensions
