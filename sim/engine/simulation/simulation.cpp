#include "simulation/simulation.hpp"

#include <algorithm>

#include "exec/interpreter.hpp"
#include "observers/profiler/profiler.hpp"
#include "observers/timer/timer.hpp"
#include "os/process.hpp"
#include "os/watchdog.hpp"

namespace pkbench {
namespace {

using timing::Counters;

constexpr u32 kBatchesBetweenPolls = 64;

// The machines that have one core.
struct Group {
    std::vector<std::size_t> members;
    std::unique_ptr<timing::Timer> timer;
};

std::vector<Group> group_by_core(std::span<const timing::MachineConfig> machines,
                                 u64 window_bytes) {
    std::vector<Group> groups;
    for (std::size_t index = 0; index < machines.size(); ++index) {
        const auto found = std::ranges::find(groups, machines[index].core, [&](const Group& group) {
            return machines[group.members[0]].core;
        });
        (found == groups.end() ? groups.emplace_back() : *found).members.push_back(index);
    }
    for (Group& group : groups) {
        std::vector<timing::MachineConfig> configs;
        configs.reserve(group.members.size());
        for (const std::size_t member : group.members) {
            configs.push_back(machines[member]);
        }
        group.timer = std::make_unique<timing::Timer>(configs, window_bytes);
    }
    return groups;
}

std::vector<u32> breakpoints_of(const Request& request) {
    if (!request.region) {
        return {};
    }
    return {request.region->start, request.region->stop};
}

class Simulation {
public:
    explicit Simulation(const Request& request)
        : request_(request), process_(request.launch),
          watchdog_(process_, request.max_instructions),
          interpreter_(process_.memory(), process_.initial_cpu(), process_.stack().start,
                       breakpoints_of(request)),
          groups_(group_by_core(request.machines, process_.memory().window_bytes())) {
        result_.counters.resize(request.machines.size());
        if (request.profile) {
            profiler_ = std::make_unique<profile::Profiler>(
                request.machines[0], profile::Areas(request.launch, process_.stack()),
                process_.memory().window_bytes());
        }
    }

    Result run(const std::function<void()>& poll) {
        if (!request_.region) {
            start_measuring(process_.stack().end);
        }
        for (u32 batches = 1; !process_.exited(); ++batches) {
            pass_marker();
            run_batch();
            if (batches % kBatchesBetweenPolls == 0) {
                poll();
            }
        }
        if (!request_.region) {
            stop_measuring();
        }
        result_.ended_in_region = measuring();
        result_.output = process_.take_output();
        if (profiler_) {
            result_.profile = profiler_->finish();
        }
        return std::move(result_);
    }

private:
    void run_batch() {
        if (interpreter_.code_is_stale()) {
            for (Group& group : groups_) {
                group.timer->forget_code();
            }
            if (profiler_) {
                profiler_->forget_code();
            }
            interpreter_.forget_code();
            watchdog_.forget_code();
        }
        const Batch batch = interpreter_.run();
        for (Group& group : groups_) {
            group.timer->advance(batch);
        }
        if (profiler_) {
            profiler_->advance(batch, measuring());
        }
        const arm::Instruction* call = interpreter_.supervisor_call();
        watchdog_.check(batch, interpreter_.cpu(), groups_[0].timer->timeline().instructions(),
                        call != nullptr);
        if (call != nullptr) {
            process_.supervisor_call(*call, interpreter_.cpu());
        }
    }

    void pass_marker() {
        if (!request_.region) {
            return;
        }
        const arm::Cpu& cpu = interpreter_.cpu();
        if (!measuring() && (cpu.next & ~1U) == request_.region->start) {
            start_measuring(cpu.r[arm::kSp]);
        } else if (measuring() && (cpu.next & ~1U) == request_.region->stop) {
            stop_measuring();
        }
    }

    [[nodiscard]] bool measuring() const { return !at_start_.empty(); }

    void start_measuring(u32 sp) {
        at_start_ = read();
        sp_at_start_ = sp;
        interpreter_.reset_lowest_sp(sp);
    }

    void stop_measuring() {
        const std::vector<Counters> at_stop = read();
        for (std::size_t machine = 0; machine < at_stop.size(); ++machine) {
            for (const auto& [name, field] : timing::kCounterFields) {
                result_.counters[machine].*field +=
                    at_stop[machine].*field - at_start_[machine].*field;
            }
        }
        at_start_.clear();
        if (profiler_) {
            profiler_->end_region();
        }
        ++result_.regions;
        watchdog_.note_region();
        if (result_.peak_stack_bytes && process_.is_on_stack(interpreter_.cpu().r[arm::kSp])) {
            result_.peak_stack_bytes =
                std::max(*result_.peak_stack_bytes, sp_at_start_ - interpreter_.lowest_sp());
        } else {
            result_.peak_stack_bytes.reset();
        }
        result_.peak_heap_bytes = process_.peak_heap_bytes();
    }

    std::vector<Counters> read() {
        std::vector<Counters> all(request_.machines.size());
        for (Group& group : groups_) {
            const std::vector<Counters> some = group.timer->read();
            for (std::size_t index = 0; index < some.size(); ++index) {
                Counters& counters = all[group.members[index]] = some[index];
                counters.loads -= interpreter_.skipped().loads;
                counters.stores -= interpreter_.skipped().stores;
                counters.multiplies -= interpreter_.skipped().multiplies;
            }
        }
        return all;
    }

    const Request& request_;
    os::Process process_;
    os::Watchdog watchdog_;
    arm::Interpreter interpreter_;
    std::vector<Group> groups_;
    std::unique_ptr<profile::Profiler> profiler_;
    std::vector<Counters> at_start_;
    u32 sp_at_start_ = 0;
    Result result_;
};

} // namespace

Result simulate(const Request& request, const std::function<void()>& poll) {
    return Simulation(request).run(poll);
}

} // namespace pkbench
