// XScale's single-issue, in-order pipeline. docs/timing.md gives its rules. It takes each access to
// hit, so it reads no reply from its ports, and needs L1s behind them.
#include <bit>
#include <limits>
#include <utility>

#include "core/named_latencies.hpp"
#include "core/xscale/micro_ops.hpp"

namespace pkbench::timing {
namespace {

constexpr i32 kAluCycles = 2;   // its result is forwarded after one, but not to the shifter
constexpr i32 kFetchCycles = 2; // from an address to the prediction of the instruction there
constexpr i32 kPredictToIssue = 2;
// Of the fetch queue's places, these are the latches of the fetch and decode stages. The rest,
// and at least one, hold what is decoded and waits to issue.
constexpr u32 kFrontEndLatches = 3;
constexpr u32 kMaxWaiting = 13;

// All that one block leaves to the next, in cycles from its end. It is canonical: a time too early
// to matter is raised to the same bound, since each different state is remembered apart.
struct PipelineState {
    std::array<i32, kScoreboardSize> ready{};
    std::array<i32, kScoreboardSize> ready_to_shift{};
    i32 retired = 0; // when the last micro-op finished, and with it all before it
    i32 multiplier_free = 0;
    std::array<i32, kCustomInstructions> custom_free{};
    i32 pair_loader_free = 0;
    i32 memory_held_from = 0; // an access waits at the end of the memory unit, which stands still
    i32 memory_held_until = 0;

    i32 predict = -2; // when the next instruction can be predicted, two stages before it issues
    // When each place in the queue before issue was last left, oldest first.
    std::array<i32, kMaxWaiting> place_free{-1};
};

// Whether `load` reads what `store`, just before it, has left in the store buffer.
bool forwards(const Operation& store, const Operation& load) {
    return store.kind == Class::Store && load.kind == Class::Load && !store.write_back &&
           store.addressing == load.addressing;
}

class Pipeline {
public:
    Pipeline(const Settings& machine, const NamedLatencies& latencies)
        : latencies_(&latencies),
          load_cycles_(static_cast<i32>(machine.number("pipeline.load_use_cycles"))),
          multiply_cycles_(static_cast<i32>(machine.number("pipeline.multiply_cycles"))),
          mispredict_cycles_(static_cast<i32>(machine.number("pipeline.mispredict_cycles"))),
          places_(std::max(machine.number("core.fetch_ahead"), kFrontEndLatches + 1) -
                  kFrontEndLatches) {}

    PipelineState& state() { return state_; }
    // The first cycle in which another instruction could issue.
    [[nodiscard]] i32 now() const { return now_; }
    // The cycle in which the last instruction was predicted.
    [[nodiscard]] i32 predicted() const { return predicted_; }

    // Returns the cycle in which its first micro-op issues. They go down the pipeline in twos.
    i32 run(const Operation& in, bool forwarded) {
        running_ = &in;
        predicted_ = state_.predict;
        i32 decoded = predicted_;
        i32 first = 0;
        const std::vector<MicroOp> ops = micro_ops_of(in);
        for (std::size_t index = 0; index < ops.size(); index += 2) {
            decoded = std::max(decoded + 1, state_.place_free[0]);
            const i32 earliest = std::max(now_, decoded + 1);
            i32 issued = issue(ops[index], earliest, forwarded);
            first = index == 0 ? issued : first;
            if (index + 1 < ops.size()) {
                const bool both_store = ops[index + 1].work == Work::Store;
                issued = issue(ops[index + 1], issued + (both_store ? 1 : 0), false);
            }
            issued = std::min(issued, std::max(earliest, squashed_from_));
            std::shift_left(state_.place_free.begin(), state_.place_free.begin() + places_, 1);
            state_.place_free[places_ - 1] = issued;
            now_ = issued + 1;
        }
        state_.predict = decoded;
        return first;
    }

    // The last instruction was rightly predicted to jump.
    void jump() { resume(std::max(state_.predict, predicted_ + kFetchCycles)); }

    // What follows is a wrong path, which waits for nothing once the last instruction has retired.
    // Returns the last cycle in which that path is fetched.
    i32 squash() {
        squashed_from_ = state_.retired;
        return state_.retired + mispredict_cycles_ - kFetchCycles - kPredictToIssue - 1;
    }

    // Fetching starts again once the last instruction has finished.
    void flush() {
        const i32 restart = std::max(now_, state_.retired + mispredict_cycles_);
        resume(restart - kPredictToIssue);
    }

    // Squashed instructions leave the queue one place a cycle, and the right path follows them.
    void queue_behind(const Pipeline& squashed) {
        state_.predict = std::max(state_.predict, squashed.state_.predict);
        state_.place_free = squashed.state_.place_free;
        now_ = std::max(now_, squashed.now_);
    }

    // Makes `now` cycle 0, and returns what it was.
    i32 move_origin() {
        const auto move = [&](i32& time, i32 floor) { time = std::max(time - now_, floor); };
        for (u32 reg = 0; reg < kScoreboardSize; ++reg) {
            move(state_.ready[reg], 0);
            move(state_.ready_to_shift[reg], 0);
        }
        move(state_.retired, 0);
        move(state_.multiplier_free, 0);
        for (i32& free : state_.custom_free) {
            move(free, 0);
        }
        move(state_.pair_loader_free, 0);
        move(state_.memory_held_from, 0);
        move(state_.memory_held_until, 0);
        state_.predict -= now_;
        for (u32 place = 0; place < places_; ++place) {
            move(state_.place_free[place], state_.predict + 1);
        }
        return std::exchange(now_, 0);
    }

private:
    void resume(i32 predict) {
        state_.predict = predict;
        now_ = std::max(now_, predict + kPredictToIssue);
    }

    i32 issue(const MicroOp& op, i32 cycle, bool forwarded) {
        for (RegisterSet rest = op.reads; rest != 0; rest &= rest - 1) {
            cycle = std::max(cycle, state_.ready[std::countr_zero(rest)]);
        }
        if (op.shifts != 0) {
            cycle = std::max(cycle, state_.ready_to_shift[std::countr_zero(op.shifts)]);
        }
        cycle = take_unit(op.work, cycle);
        const i32 result = finish(op.work, cycle, forwarded);
        for (RegisterSet rest = op.writes; rest != 0; rest &= rest - 1) {
            const int reg = std::countr_zero(rest);
            state_.ready[reg] = std::max(state_.ready[reg], result);
            state_.ready_to_shift[reg] = std::min(state_.ready[reg] + 1, state_.retired);
        }
        return cycle;
    }

    // Returns the first cycle from `cycle` on in which the work's unit accepts it.
    i32 take_unit(Work work, i32 cycle) {
        if (work == Work::Multiply) {
            cycle = std::max(cycle, state_.multiplier_free);
            state_.multiplier_free = cycle + multiply_cycles_ - 1;
        } else if (work == Work::Custom) {
            i32& free = state_.custom_free[running_->custom];
            cycle = std::max(cycle, free);
            free = cycle + latencies_->interval(running_->kind);
        } else if (work == Work::LoadPair) {
            cycle = std::max(cycle, state_.pair_loader_free);
            state_.pair_loader_free = cycle + 2;
        } else if ((work == Work::Load || work == Work::Store) &&
                   cycle >= state_.memory_held_from) {
            cycle = std::max(cycle, state_.memory_held_until);
        }
        return cycle;
    }

    // Retires work that issued in `cycle`, and returns when its result can be used.
    i32 finish(Work work, i32 cycle, bool forwarded) {
        const auto retire = [&](i32 time) {
            return state_.retired = std::max(state_.retired, time);
        };
        switch (work) {
        case Work::Alu: retire(cycle + kAluCycles); return cycle + 1;
        case Work::ShiftByRegister: retire(cycle + kAluCycles); return cycle + 2;
        case Work::Branch: retire(cycle + 1); return cycle + 1;
        case Work::Multiply: retire(cycle + multiply_cycles_); return cycle + multiply_cycles_;
        case Work::Custom: {
            const i32 cycles = latencies_->latency(running_->kind);
            retire(cycle + std::max(cycles, kAluCycles));
            return cycle + cycles;
        }
        case Work::LoadPair: return retire(retire(cycle + load_cycles_ - 1) + 1);
        case Work::Load: return retire(access(cycle) + (forwarded ? 0 : 1));
        case Work::Store: return retire(access(cycle));
        }
        return cycle;
    }

    // An access goes to the cache only when all before it has retired.
    i32 access(i32 cycle) {
        i32 arrives = cycle + load_cycles_ - 1;
        if (cycle < state_.memory_held_from) {
            arrives += state_.memory_held_until - state_.memory_held_from;
        }
        if (state_.retired > arrives && arrives > cycle) {
            state_.memory_held_from = arrives;
            state_.memory_held_until = state_.retired;
        }
        return std::max(arrives, state_.retired);
    }

    PipelineState state_;
    const NamedLatencies* latencies_;
    const Operation* running_ = nullptr;
    i32 load_cycles_;
    i32 multiply_cycles_;
    i32 mispredict_cycles_;
    u32 places_;
    i32 now_ = 0;
    i32 predicted_ = 0;
    i32 squashed_from_ = std::numeric_limits<i32>::max();
};

// The pipeline with its front end, which says what is fetched on and past the executed path.
class XScale final : public Core {
public:
    explicit XScale(const Settings& machine)
        : latencies_(machine), pipeline_(machine, latencies_),
          fetch_ahead_(machine.number("core.fetch_ahead")),
          extra_queue_(std::max(fetch_ahead_, 4U) - 4),
          extra_delay_(std::max(machine.number("pipeline.mispredict_cycles"), 5U) - 5) {}

    Stalls run(const Step& step, Ports& ports) override {
        const Operation& in = *step.op;
        const i32 start = pipeline_.now();
        issue_ = pipeline_.run(in, previous_ != nullptr && forwards(*previous_, in));
        previous_ = &in;
        lead_ = std::min<u32>(issue_ - pipeline_.predicted() - kPredictToIssue, extra_queue_);
        ports.fetch({in.address, issue_, in.size, Fetch::Path::Followed, lead_});
        if (in.transfers()) {
            ports.data(step.transfers.front(), issue_);
        }
        return {.core = pipeline_.now() - start - 1};
    }

    Stalls end_block(Ending& ending, Ports& ports) override {
        const Operation& last = ending.exit.last();
        const i32 end = pipeline_.now();
        wrong_fetches_ = 0;
        ending.flushes = ending.prediction.redirect || last.kind == Class::Trap;
        if (ending.flushes) {
            const Pipeline squashed = run_wrong_path(pipeline_, ending, ports);
            pipeline_.flush();
            if (runs_far_ahead()) {
                pipeline_.queue_behind(squashed);
            }
        } else if (ending.exit.taken) {
            // A jump is predicted only when the word after it has been asked for.
            fetch_wrongly(last.next, lead_, ports);
            pipeline_.jump();
        }
        // A system call's flush is no fault of the predictor's.
        const i32 lost = pipeline_.now() - end;
        return last.branches() ? Stalls{.branch = lost} : Stalls{.core = lost};
    }

    Cycle move_origin() override {
        previous_ = nullptr;
        return pipeline_.move_origin();
    }
    [[nodiscard]] Cycle now() const override { return pipeline_.now(); }
    std::span<std::byte> state() override { return plain_bytes(pipeline_.state()); }
    [[nodiscard]] bool runs_far_ahead() const override {
        return fetch_ahead_ >= 4 && extra_queue_ + extra_delay_ > 0;
    }

private:
    void fetch_wrongly(u32 pointer, u32 lead, Ports& ports) {
        if (fetch_ahead_ > kFrontEndLatches || wrong_fetches_++ < fetch_ahead_) {
            ports.fetch({pointer & ~1U, issue_ + 1, 1, Fetch::Path::Guessed, lead});
        }
    }

    // Where fetching jumps from an instruction on a wrong path, or 0. On a short path few branches
    // are predicted in time to matter, so the unconditional ones stand for the predictor's guesses.
    u32 wrong_jump(const Operation& in, Ending& ending) const {
        if (!runs_far_ahead()) {
            return in.flow == Flow::Direct && !in.conditional && in.target != in.next ? in.target
                                                                                      : 0;
        }
        if (!in.branches()) {
            return 0;
        }
        // gem5's predictor is not told of a flush by an instruction of several micro-ops, so it
        // later takes its guesses on that wrong path for outcomes.
        const Operation& cause = ending.exit.last();
        const bool trains =
            in.conditional && (cause.kind == Class::LoadMultiple || cause.write_back);
        const u32 target = ending.predictor->target_of(in.address, in.conditional);
        ending.guesses.push_back({in.address, in.conditional, target, trains});
        return target;
    }

    // Fetches what comes between the last instruction and the flush that it will cause. The wrong
    // path flows like any other, and each prediction on it makes room for one more fetch. Returns
    // the pipeline as it is after the last instruction that was predicted before the flush.
    Pipeline run_wrong_path(Pipeline pipeline, Ending& ending, Ports& ports) {
        const i32 last_fetch = pipeline.squash();
        const auto fetch = [&](u32 address, i32 cycle) {
            const auto lead = static_cast<u32>(std::max(last_fetch - cycle, 0));
            fetch_wrongly(address, std::min(lead, extra_queue_ + extra_delay_), ports);
        };
        u32 next = ending.exit.last().next;
        u32 target = ending.prediction.wrong_target;
        fetch(next, pipeline.predicted() - 1);
        Pipeline at_flush = pipeline;
        while (pipeline.predicted() <= last_fetch) {
            at_flush = pipeline;
            const i32 cycle = pipeline.predicted();
            if (target != 0) {
                next = target;
                fetch(next, cycle);
                if (cycle == last_fetch) {
                    break;
                }
                pipeline.jump();
            }
            fetch(next + 4, target != 0 ? cycle + 1 : cycle);
            const std::optional<Operation> in = ending.code.operation_at(next);
            if (!in) {
                break;
            }
            pipeline.run(*in, false);
            if (pipeline.predicted() > last_fetch) {
                break;
            }
            next = in->next;
            target = wrong_jump(*in, ending);
        }
        return at_flush;
    }

    NamedLatencies latencies_;
    Pipeline pipeline_;
    u32 fetch_ahead_;
    // By how much the queue and the mispredict are longer than the shortest that gem5 allows.
    u32 extra_queue_;
    u32 extra_delay_;

    // Of the last instruction of the block so far.
    const Operation* previous_ = nullptr;
    i32 issue_ = 0;
    u32 lead_ = 0;
    u32 wrong_fetches_ = 0;
};

const struct Model final : CoreModel {
    using CoreModel::CoreModel;

    [[nodiscard]] std::unique_ptr<Core> make(const Settings& machine) const override {
        return std::make_unique<XScale>(machine);
    }
    [[nodiscard]] bool has_predictor() const override { return true; }
    [[nodiscard]] bool heeds_values() const override { return false; }
} kModel("xscale");

} // namespace
} // namespace pkbench::timing
