#include "simulation/simulation.hpp"

#include <algorithm>

namespace pkbench {
namespace {

constexpr u32 kBatchesBetweenPolls = 64;

} // namespace

Simulation::Simulation(const Request& request)
    : request_(request), process_(request.launch), watchdog_(process_, request.max_instructions),
      interpreter_(process_.memory(), process_.initial_cpu(), process_.stack().start,
                   Regions(request.markers).addresses()),
      regions_(request.markers) {}

Result Simulation::run(const std::function<void()>& poll) {
    if (request_.whole) {
        start_measuring(process_.stack().end);
    }
    for (u32 batches = 1; !process_.exited(); ++batches) {
        pass(regions_.marker_at(interpreter_.cpu().next & ~1U));
        run_batch();
        if (batches % kBatchesBetweenPolls == 0) {
            poll();
        }
    }
    if (request_.whole) {
        stop_measuring();
    }
    result_.ended_in_region = regions_.inside();
    result_.output = process_.take_output();
    return std::move(result_);
}

void Simulation::run_batch() {
    if (interpreter_.code_is_stale()) {
        for (Observer* observer : observers_) {
            observer->forget_code();
        }
        watchdog_.forget_code(process_.memory().code_changed());
        interpreter_.forget_code();
    }
    const Batch batch = interpreter_.run();
    for (Observer* observer : observers_) {
        observer->observe(batch, request_.whole || regions_.inside());
    }
    last_branch_ = batch.exits[batch.visits.back().exit].last().address;
    const arm::Instruction* trap = interpreter_.trap();
    instructions_ += batch.instructions;
    watchdog_.check(batch, interpreter_.cpu(), instructions_, trap != nullptr);
    process_.advance(instructions_, interpreter_.cpu(), trap != nullptr);
    if (trap != nullptr) {
        pass(process_.trap(*trap, interpreter_.cpu()));
    }
}

void Simulation::pass(os::Marker marker) {
    if (marker == os::Marker::None || request_.whole) {
        return;
    }
    watchdog_.note_marker();
    if (!regions_.pass(marker, last_branch_)) {
        return;
    }
    if (regions_.inside()) {
        start_measuring(interpreter_.cpu().r[arm::kSp]);
    } else {
        stop_measuring();
    }
}

void Simulation::start_measuring(u32 sp) {
    sp_at_start_ = sp;
    interpreter_.reset_lowest_sp(sp);
}

void Simulation::stop_measuring() {
    for (Observer* observer : observers_) {
        observer->end_region();
    }
    ++result_.regions;
    if (result_.peak_stack_bytes && process_.is_on_stack(interpreter_.cpu().r[arm::kSp])) {
        result_.peak_stack_bytes =
            std::max(*result_.peak_stack_bytes, sp_at_start_ - interpreter_.lowest_sp());
    } else {
        result_.peak_stack_bytes.reset();
    }
    result_.peak_heap_bytes = process_.peak_heap_bytes();
}

} // namespace pkbench
