#include "core/xscale/pipeline.hpp"

#include <algorithm>
#include <bit>
#include <limits>

namespace pkbench::timing {
namespace {

constexpr i32 kAluCycles = 2;   // its result is forwarded after one, but not to the shifter
constexpr i32 kFetchCycles = 2; // from an address to the prediction of the instruction there
constexpr i32 kPredictToIssue = 2;

// Whether `load` reads what `store`, just before it, has left in the store buffer.
bool forwards(const Operation& store, const Operation& load) {
    return store.kind == Class::Store && load.kind == Class::Load && !store.write_back &&
           store.addressing == load.addressing;
}

class Pipeline {
public:
    Pipeline(const PipelineState& state, const CoreConfig& config)
        : state_(state), load_cycles_(static_cast<i32>(config.load_use_cycles)),
          multiply_cycles_(static_cast<i32>(config.multiply_cycles)),
          mispredict_cycles_(static_cast<i32>(config.mispredict_cycles)),
          places_(std::max(config.fetch_ahead, kFrontEndLatches + 1) - kFrontEndLatches) {}

    // The first cycle in which another instruction could issue.
    [[nodiscard]] i32 now() const { return now_; }
    // The cycle in which the last instruction was predicted.
    [[nodiscard]] i32 predicted() const { return predicted_; }

    // Returns the cycle in which its first micro-op issues. They go down the pipeline in twos.
    i32 run(const Operation& in, bool forwarded) {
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

    // Ends the block, and gives the state with `now` as its cycle 0.
    PipelineState rebased() {
        const auto move = [&](i32& time, i32 floor) { time = std::max(time - now_, floor); };
        for (u32 reg = 0; reg < kScoreboardSize; ++reg) {
            move(state_.ready[reg], 0);
            move(state_.ready_to_shift[reg], 0);
        }
        move(state_.retired, 0);
        move(state_.multiplier_free, 0);
        move(state_.pair_loader_free, 0);
        move(state_.memory_held_from, 0);
        move(state_.memory_held_until, 0);
        state_.predict -= now_;
        for (u32 place = 0; place < places_; ++place) {
            move(state_.place_free[place], state_.predict + 1);
        }
        return state_;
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
    i32 load_cycles_;
    i32 multiply_cycles_;
    i32 mispredict_cycles_;
    u32 places_;
    i32 now_ = 0;
    i32 predicted_ = 0;
    i32 squashed_from_ = std::numeric_limits<i32>::max();
};

// Where fetching jumps from an instruction on a wrong path, or 0. On a short path few branches are
// predicted in time to matter, so the unconditional ones stand for what the predictor would say.
u32 wrong_jump(const Operation& in, const Predictor& predictor, const CoreConfig& config,
               std::vector<Guess>& guesses) {
    if (!config.runs_far_ahead()) {
        return in.flow == Flow::Direct && !in.conditional && in.target != in.next ? in.target : 0;
    }
    if (!in.branches()) {
        return 0;
    }
    const u32 target = predictor.target_of(in.address, in.conditional);
    guesses.push_back({in.address, in.conditional, target});
    return target;
}

// Adds what is fetched between the last instruction of `pipeline` and the flush that it will cause.
// The wrong path flows like any other, and each prediction on it makes room for one more fetch.
// Returns the pipeline as it is after the last instruction that was predicted before the flush.
Pipeline run_wrong_path(Pipeline pipeline, const Code& code, u32 next, u32 target,
                        const Predictor& predictor, const CoreConfig& config, BlockTiming& timed) {
    const i32 last_fetch = pipeline.squash();
    const auto fetch = [&](u32 address, i32 cycle) {
        const auto lead = static_cast<u32>(std::max(last_fetch - cycle, 0));
        timed.wrong_path.push_back(
            {address, std::min(lead, config.extra_queue() + config.extra_delay())});
    };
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
        const std::optional<Operation> in = code.operation_at(next);
        if (!in) {
            break;
        }
        pipeline.run(*in, false);
        if (pipeline.predicted() > last_fetch) {
            break;
        }
        next = in->next;
        target = wrong_jump(*in, predictor, config, timed.guesses);
    }
    return at_flush;
}

} // namespace

BlockTiming time_block(const Exit& exit, const Code& code, Prediction prediction,
                       const Predictor& predictor, PipelineState& state, const CoreConfig& config) {
    Pipeline pipeline(state, config);
    BlockTiming timed;
    const Operation* previous = nullptr;
    for (const Operation& in : *exit.block) {
        const i32 start = pipeline.now();
        const i32 issue = pipeline.run(in, previous != nullptr && forwards(*previous, in));
        const auto lead = static_cast<u32>(issue - pipeline.predicted() - kPredictToIssue);
        timed.instructions.push_back({.issue = static_cast<u32>(issue),
                                      .stall_core = static_cast<u32>(pipeline.now() - start - 1),
                                      .lead = std::min(lead, config.extra_queue())});
        previous = &in;
    }
    const i32 end = pipeline.now();
    timed.flushes = prediction.redirect || exit.last().kind == Class::Trap;
    if (timed.flushes) {
        const Pipeline squashed = run_wrong_path(pipeline, code, exit.last().next,
                                                 prediction.wrong_target, predictor, config, timed);
        pipeline.flush();
        if (config.runs_far_ahead()) {
            pipeline.queue_behind(squashed);
        }
    } else if (exit.taken) {
        // A jump is predicted only when the word after it has been asked for.
        timed.wrong_path = {{exit.last().next, timed.instructions.back().lead}};
        pipeline.jump();
    }
    if (config.fetch_ahead <= kFrontEndLatches && timed.wrong_path.size() > config.fetch_ahead) {
        timed.wrong_path.resize(config.fetch_ahead);
    }
    // A system call's flush is no fault of the predictor's.
    InstructionTiming& last = timed.instructions.back();
    u32& lost = exit.last().branches() ? last.stall_branch : last.stall_core;
    lost += static_cast<u32>(pipeline.now() - end);
    state = pipeline.rebased();
    return timed;
}

} // namespace pkbench::timing
