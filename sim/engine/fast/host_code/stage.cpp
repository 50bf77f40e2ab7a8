#include "fast/host_code/stage.hpp"

#include <utility>

#include "fast/host_code/recorder.hpp"

namespace pkbench::host_code {
namespace {

using Role = Step::Role;

class Stager {
public:
    Stager(std::span<const Op> ops, std::span<const Step> steps,
           const InstructionSet::Traits& traits)
        : ops_(ops), steps_(steps), marks_skips_(traits.marks_skips),
          recorder_(ops.size(), traits.stack_pointer), core_(recorder_.core()),
          graph_(recorder_.graph()) {}

    Plan run() {
        bool reachable = true;
        for (u32 at = 0; at < ops_.size() && (reachable || join_ != 0); ++at) {
            recorder_.begin_op(at);
            if (at == join_ && at != 0) {
                recorder_.divide({.does = Does::Join});
                join_ = 0;
            }
            reachable = stage(at);
            if (!reachable) {
                recorder_.may_use_anything();
                graph_.add({.does = Does::Leave});
            }
        }
        return recorder_.finish();
    }

private:
    bool stage(u32 at) {
        const Op& op = ops_[at];
        const Step& step = steps_[at];
        if (step.semantics != nullptr) {
            if (step.semantics->record == nullptr) {
                return false;
            }
            step.semantics->record(step.semantics->meaning, recorder_, op);
        }
        switch (step.role) {
        case Role::Compute:
        case Role::Transfer: recorder_.end_op(std::exchange(runs_, true)); return true;
        case Role::Guard: guard(at); return true;
        case Role::NoteOperands:
            graph_.add({.does = Does::NoteOperands,
                        .a = recorder_.use(core_.r(op.rm)),
                        .b = recorder_.use(core_.r(op.rs))});
            return true;
        case Role::WatchStack: {
            const Word lowest(Term{graph_.add({.does = Does::LowestSp}), &graph_});
            recorder_.use(core_.r(op.rm));
            graph_.add(graph_.when((core_.r(op.rn) < lowest).value, {.does = Does::LeaveIf}));
            return true;
        }
        case Role::Branch:
        case Role::FallThrough: return exit({.does = Does::Exit});
        case Role::BranchIf:
            return exit(graph_.when(recorder_.taken.value, {.does = Does::ExitIf}));
        case Role::Jump:
            return exit(
                {.does = Does::Jump, .a = ((core_.r(op.rm) & op.immediate) | op.tag).value});
        default: return false;
        }
    }

    bool exit(const Node& node) {
        recorder_.may_use_anything();
        graph_.add(node);
        return true;
    }

    // Arithmetic is done either way, and kept or not, since carries are unpredictable.
    void guard(u32 at) {
        const Op& op = ops_[at];
        const Symbol<bool> passes = core_.flags().pass(steps_[at].condition);
        const Symbol<bool> fails = !passes;
        const u32 after = at + 1 + op.immediate;
        recorder_.may_skip_to(after);
        recorder_.use(fails);
        if (marks_skips_ || op.rd + op.rn + op.rm > 0) {
            graph_.add({.does = Does::NoteSkip, .a = fails.value});
        }
        const Step& next = steps_[at + 1];
        if (after == at + 2 && next.role == Role::Compute && next.semantics->record != nullptr) {
            runs_ = passes;
        } else {
            recorder_.divide(graph_.when(fails.value, {.does = Does::SkipIf}));
            join_ = after;
        }
    }

    std::span<const Op> ops_;
    std::span<const Step> steps_;
    bool marks_skips_;
    Recorder recorder_;
    Recorder::Symbols core_;
    Graph& graph_;
    Symbol<bool> runs_ = true; // whether the next arithmetic is kept
    u32 join_ = 0;             // the op to which a guard skips, if one is open
};

} // namespace

Plan stage(std::span<const Op> ops, std::span<const Step> steps,
           const InstructionSet::Traits& traits) {
    return Stager(ops, steps, traits).run();
}

} // namespace pkbench::host_code
