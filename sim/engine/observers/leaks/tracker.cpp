#include "observers/leaks/tracker.hpp"

#include "exec/reader.hpp"
#include "observers/leaks/control.hpp"
#include "observers/leaks/marking.hpp"
#include "observers/leaks/products.hpp"
#include "observers/leaks/system_calls.hpp"

namespace pkbench::leaks {
namespace {

constexpr u32 kStatusInFrame = 4 * 16;

// For an instruction that is neither a transfer nor the ALU's. Null if it moves no data.
Run other_rule(Step& step, std::span<const Instruction> before) {
    const Instruction& in = step.in();
    if (in.multiplies()) {
        return multiply_rule(*step.site, before, step.state->isa);
    }
    step.immediate = in.kind == Kind::MoveTop ? 0 : in.immediate;
    switch (in.kind) {
    case Kind::Branch: return in.link ? run<branch> : nullptr;
    case Kind::BranchExchange: return run<branch>;
    case Kind::SupervisorCall:
    case Kind::Breakpoint: return run<system_call>;

    case Kind::Divide: return run<divide>;
    case Kind::CountLeadingZeros: return run<count_leading_zeros>;
    case Kind::MovePair: return run<move_pair>;
    case Kind::MoveTop: return run<move_bits<arm::move_top>>;
    case Kind::ExtractField:
        return in.is_signed ? run<move_bits<arm::extract_field<true>>>
                            : run<move_bits<arm::extract_field<false>>>;
    case Kind::InsertField: return run<move_bits<arm::insert_field>>;
    case Kind::Reverse: return run<move_bits<arm::reverse>>;
    case Kind::Pack:
        return in.top_of_rm ? run<move_bits<arm::pack<true>>> : run<move_bits<arm::pack<false>>>;
    case Kind::Extend: return run<extend>;
    case Kind::ExtendPairs: return run<extend_pairs>;
    case Kind::Saturating:
    case Kind::Saturate:
    case Kind::SaturateHalves: return run<saturate>;
    case Kind::Parallel: return run<parallel>;
    case Kind::Select: return run<select_bytes>;
    case Kind::SumOfDifferences: return run<sum_of_differences>;

    case Kind::ReadStatus:
    case Kind::ReadSpecial: return run<read_status>;
    case Kind::WriteStatus: return run<write_status>;
    case Kind::WriteSpecial: return run<write_special>;
    case Kind::FloatArithmetic:
    case Kind::FloatCompare:
    case Kind::FixedToFloat:
    case Kind::FloatToFixed:
    case Kind::HalfToFloat:
    case Kind::FloatToHalf: return run<float_operation>;
    case Kind::ReadFloatStatus: return run<read_float_status>;
    case Kind::WriteFloatStatus: return run<write_float_status>;

    case Kind::Undefined:
    case Kind::ClearExclusive:
    case Kind::IfThen:
    case Kind::Hint:
    case Kind::DataBarrier:
    case Kind::InstructionBarrier:
    case Kind::ChangeState:
    case Kind::Sleep: return nullptr;
    // To lose a secret in silence would be to pass a leak.
    default: throw Fault("the leak check has no rule for " + hex(in.encoding), in.address);
    }
}

u16 passes_of(u32 condition) {
    u32 passes = 0;
    for (u32 nzcv = 0; nzcv < 16; ++nzcv) {
        const bool n = bit(nzcv, 3);
        const bool z = bit(nzcv, 2);
        const bool c = bit(nzcv, 1);
        const bool v = bit(nzcv, 0);
        const std::array holds{z, c, n, v, c && !z, n == v, n == v && !z, true};
        passes |= when(holds[condition / 2] != bit(condition, 0), 1U << nzcv);
    }
    return static_cast<u16>(passes);
}

// Whether the block's branch tests the same flags as the first of `rest`, as in `addeq sp, #8;
// popeq {pc}`. The two are then one leak, and on either path it is public whether the first ran.
bool is_part_of_branch(std::span<const Instruction> rest) {
    const Instruction& last = rest.back();
    const bool tests_a_register = last.kind == Kind::Branch && last.rn != arm::kZero;
    return rest.size() > 1 && last.branches() && !tests_a_register &&
           tested_by(last.condition) == tested_by(rest[0].condition) &&
           std::ranges::none_of(rest, &Instruction::set_flags);
}

// `selecting` is the rule, if there is one, that tests the condition itself.
Run conditional_rule(Step& step, Run selecting, std::span<const Instruction> rest) {
    const Instruction& in = step.in();
    step.passes = passes_of(in.condition);
    step.tested = is_part_of_branch(rest) ? 0 : static_cast<u8>(tested_by(in.condition));
    if (in.kind == Kind::Branch && !in.link) {
        return in.rn == arm::kZero ? run<conditional_branch> : run<compare_and_branch>;
    }
    if (selecting == nullptr || in.branches()) {
        return run<guard>;
    }
    if (step.site->skipping_shows || uses_floats(step.site->operation)) {
        step.rule = selecting->rule;
        return run<select_visibly>;
    }
    return selecting;
}

// The step after a mark's is that of the instruction itself. This is the one probe that changes the
// guest, since a client request has an answer.
void run_mark(const arm::Op* op, arm::Context* context, Access* trace, u8* memory, u32 visit_tag) {
    const auto& step = static_cast<const Step&>(arm::Probe::of(*op));
    if (!step.in().conditional() || (&step)[1].runs(context->cpu) ||
        step.site->marking != Marking::TailCall) {
        mark(*step.site, *step.state, context->cpu);
    }
    step.rule((&step)[1], *step.state, context->cpu);
    PKBENCH_GO_TO(op + 1);
}

} // namespace

std::vector<arm::Probes> Tracker::probes_for(const arm::Decoded& block) {
    // Probes point at the steps, so there must be room for them all from the start.
    const auto marks = std::ranges::count_if(
        block.instructions, [&](const Instruction& in) { return marking_of(in) != Marking::None; });
    steps_.emplace_back().reserve(block.instructions.size() + static_cast<std::size_t>(marks) + 1);
    std::vector<arm::Probes> probes;
    probes.reserve(block.instructions.size());
    for (std::size_t index = 0; index < block.instructions.size(); ++index) {
        probes.push_back(probes_for(block, index));
    }
    return probes;
}

arm::Probes Tracker::probes_for(const arm::Decoded& block, std::size_t index) {
    const std::span<const Instruction> all = block.instructions;
    const Instruction& in = all[index];
    const Operation& op = block.operations[index];
    Site& site = sites_.emplace_back(Site{in, op, marking_of(in)});
    site.skipping_shows =
        in.conditional() && skipping_shows(site, operation_after(block, index), state_.isa);
    const auto add_step = [&](arm::Handler handler) -> Step& {
        return steps_.back().emplace_back(Step{{handler}, no_effect, &state_, &site});
    };

    Step* marking = site.marking != Marking::None ? &add_step(run_mark) : nullptr;
    Step& step = add_step(nullptr);
    step.rd = in.rd;
    step.rn = in.rn;
    step.rm = in.rm;
    AluRules rules{};
    if (in.kind == Kind::DataProcessing) {
        rules = prepare_data_processing(step);
    } else if (op.loads + op.stores > 0 || in.kind == Kind::Preload) {
        rules.plain = prepare_transfer(step, site);
    } else {
        rules.plain = other_rule(step, all.first(index));
    }
    if (rules.plain != nullptr) {
        step.rule = rules.plain->rule;
    }
    const Run whole = in.conditional() ? conditional_rule(step, rules.selecting, all.subspan(index))
                                       : rules.plain;
    arm::Probes probes{.before = marking};
    if (whole != nullptr && marking != nullptr) {
        marking->rule = whole->rule;
    } else if (whole != nullptr) {
        step.handler = whole->handler;
        probes.before = &step;
    }
    if (op.branches() && op.flow != Flow::Direct && !in.link) {
        probes.before_jump = &add_step(as_handler<jump>);
    }
    return probes;
}

Marking Tracker::marking_of(const Instruction& in) const {
    const auto entering = [&](u32 address) {
        if (std::ranges::binary_search(layout_.secret, address)) {
            return Marking::Secret;
        }
        return std::ranges::binary_search(layout_.declassify, address) ? Marking::Public
                                                                       : Marking::None;
    };
    if (const Marking entered = entering(in.address); entered != Marking::None) {
        return entered;
    }
    const bool jumps = in.kind == Kind::Branch && !in.link && in.rn == arm::kZero;
    if (jumps && entering(in.immediate & ~1U) != Marking::None) {
        return Marking::TailCall;
    }
    return ends_request(in, state_.memory) ? Marking::Request : Marking::None;
}

// It is in the next block, if this one was cut short. Where there is no code, it does nothing.
Operation Tracker::operation_after(const arm::Decoded& block, std::size_t index) const {
    if (index + 1 < block.operations.size()) {
        return block.operations[index + 1];
    }
    const arm::Reader reader(state_.memory, state_.isa);
    return reader.operation_at(block.operations[index].next).value_or(Operation{});
}

void Tracker::observe(const Batch& batch, bool measured) {
    instructions_ += measured ? batch.instructions : 0;
    state_.findings.end_batch(measured);
    state_.marks.end_batch(measured);
}

void Tracker::forget_code() {
    sites_.clear();
    steps_.clear();
}

void Tracker::discarded(u32 address, u32 size) {
    state_.shadow.clear(address, size);
    state_.marks.lose(address, size);
}

void Tracker::copied(u32 from, u32 to, u32 size) {
    state_.shadow.copy(from, to, size);
    state_.marks.read(from, size);
}

void Tracker::read_file(const os::File& file, u64 position, u32 address, u32 size) {
    state_.shadow.read_file(file.number, position, address, size);
}

void Tracker::wrote_file(const os::File& file, u64 position, u32 address, u32 size) {
    state_.shadow.write_file(file.number, position, address, size);
}

void Tracker::entered_handler(u32 address) {
    for (u32 reg = 0; reg < arm::kPc; ++reg) {
        state_.shadow.store(address + (4 * reg), 4, state_.mask(reg));
    }
    state_.shadow.store(address + kStatusInFrame, 4, status_mask(state_));
    // The handler's arguments, and where it returns to.
    state_.mask(0) = state_.mask(1) = state_.mask(2) = state_.mask(arm::kLr) = 0;
}

void Tracker::left_handler(u32 address) {
    for (u32 reg = 0; reg < arm::kPc; ++reg) {
        state_.mask(reg) = state_.shadow.load(address + (4 * reg), 4);
    }
    set_flags_mask(state_, state_.shadow.load(address + kStatusInFrame, 4));
}

} // namespace pkbench::leaks
