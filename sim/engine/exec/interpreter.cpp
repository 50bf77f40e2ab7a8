#include "exec/interpreter.hpp"

#include <algorithm>

#include "base/fault.hpp"
#include "isa/arm/describe.hpp"

namespace pkbench::arm {
namespace {

// About a megabyte of guest code. More than that is decoded afresh, which bounds memory.
constexpr u32 kMaxOps = 1U << 18;

} // namespace

Interpreter::Interpreter(Memory& memory, const Cpu& cpu, u32 stack_limit,
                         std::vector<u32> breakpoints)
    : breakpoints_(std::move(breakpoints)),
      trace_(std::size_t{kBatchVisits} * kMaxBlockInstructions * kMaxAccessesPerInstruction),
      ops_(kMaxOps + (kBatchVisits * kMaxBlockOps)), last_branch_(cpu.next & ~1U) {
    context_.cpu = cpu;
    context_.memory = &memory;
    context_.stack_limit = stack_limit;
    context_.lowest_sp = cpu.r[kSp];
    context_.forget_jumps();
}

Batch Interpreter::run() {
    Context& context = context_;
    if (context.stop != Stop::BatchFull && context.cpu.next != address_after_stop()) {
        context.stop = Stop::BatchFull; // the caller has moved the pc, so there is nothing to link
    }
    context.end_tag = kBatchVisits << Access::kVisitShift;
    context.trace_end = trace_.data();
    context.visit_count = 0;
    context.skipped = {};
    u32 visit_tag = 0;
    do {
        const Op* op = first_op(context.cpu.next);
        link(op);
        op->handler(op, &context, context.trace_end, context.memory->base(), visit_tag);
        context.cpu.next = address_after_stop();
        last_branch_ = exits_[context.stopped_at->address].last().address;
        visit_tag = context.visit_count << Access::kVisitShift;
    } while (visit_tag < context.end_tag && context.stop != Stop::Trap &&
             !is_breakpoint(context.cpu.next));
    const std::span<const Visit> visits(context.visits.data(), context.visit_count);
    u32 instructions = 0;
    for (const Visit visit : visits) {
        instructions += exits_[visit.exit].instructions;
    }
    return {this,         exits_,         visits, {trace_.data(), context.trace_end},
            instructions, context.skipped};
}

const Instruction* Interpreter::trap() const {
    if (context_.stop != Stop::Trap) {
        return nullptr;
    }
    return last_instructions_[context_.stopped_at->address];
}

bool Interpreter::code_is_stale() const {
    return context_.memory->code_changed() || op_count_ > kMaxOps;
}

void Interpreter::forget_code() {
    context_.memory->forget_decoded();
    context_.forget_jumps();
    context_.stop = Stop::BatchFull;
    op_count_ = 0;
    blocks_.clear();
    exits_.clear();
    last_instructions_.clear();
    first_ops_.clear();
}

bool Interpreter::is_breakpoint(u32 address) const {
    return std::ranges::find(breakpoints_, address & ~1U) != breakpoints_.end();
}

std::optional<Instruction> Interpreter::fetch(u32 address) const {
    const Memory& memory = *context_.memory;
    const auto read = [&](u32 at, u32 size) -> std::optional<u32> {
        if (at % size != 0 || !memory.allows(at, size, Memory::kExecute)) {
            return std::nullopt;
        }
        u32 value = 0;
        std::memcpy(&value, memory.view(at, size).data(), size);
        return value;
    };
    const bool thumb = bit(address, 0);
    const u32 at = address & ~1U;
    const std::optional<u32> encoding = read(at, thumb ? 2 : 4);
    if (!encoding) {
        return std::nullopt;
    }
    return thumb ? decode_thumb(at, *encoding, read(at + 2, 2).value_or(0))
                 : decode_arm(at, *encoding);
}

std::optional<Operation> Interpreter::operation_at(u32 pointer) const {
    const std::optional<Instruction> in = fetch(pointer);
    return in ? std::optional(describe(*in)) : std::nullopt;
}

Decoded Interpreter::decode_block(u32 address) const {
    Decoded block;
    while (const std::optional<Instruction> in = fetch(address)) {
        block.instructions.push_back(*in);
        block.operations.push_back(describe(*in));
        address += in->size;
        if (in->branches() || in->traps() || block.operations.size() == kMaxBlockInstructions ||
            is_breakpoint(address)) {
            break;
        }
    }
    if (block.operations.empty()) {
        throw Fault("jump to " + hex(address & ~1U) + ", where there is no code", last_branch_);
    }
    return block;
}

const Op* Interpreter::first_op(u32 address) {
    if (const auto found = first_ops_.find(address); found != first_ops_.end()) {
        return found->second;
    }
    const Decoded& block = blocks_.emplace_back(decode_block(address));
    for (const Instruction& in : block.instructions) {
        context_.memory->mark_decoded(in.address, in.size);
    }
    const std::vector<Op> ops = translate(block, exits_);
    last_instructions_.resize(exits_.size(), &block.instructions.back());
    Op* first = &ops_[op_count_];
    std::ranges::copy(ops, first);
    op_count_ += static_cast<u32>(ops.size());
    return first_ops_[address] = first;
}

// Lets the exit that stopped the handlers reach `first` by itself next time.
void Interpreter::link(const Op* first) {
    const u32 address = context_.cpu.next;
    if (is_breakpoint(address)) {
        return;
    }
    if (context_.stop == Stop::Indirect) {
        context_.jumps[Context::jump_slot(address)] = {address, first};
    } else if (context_.stop == Stop::Unlinked) {
        const Op* exit = context_.stopped_at;
        ops_[static_cast<std::size_t>(exit - ops_.data())].immediate =
            static_cast<u32>(first - exit) * static_cast<u32>(sizeof(Op));
    }
}

u32 Interpreter::address_after_stop() const {
    if (context_.stop == Stop::Indirect) {
        return context_.visits[context_.visit_count - 1].target;
    }
    const Exit& exit = exits_[context_.stopped_at->address];
    return exit.taken ? exit.last().target : exit.last().next;
}

} // namespace pkbench::arm
