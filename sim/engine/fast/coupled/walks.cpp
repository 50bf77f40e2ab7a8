#include "fast/coupled/walks.hpp"

#include <numeric>

#include "base/host_cpu.hpp"

namespace pkbench::timing {
namespace {

using Edge = DelayGraph::Edge;
using Question = DelayGraph::Question;

} // namespace

Walks::Walks(const Settings& machine, u32 store_cycles, u64 window_bytes)
    : finder_(machine), graph_(machine, store_cycles, window_bytes),
      is_listed_(window_bytes / machine.number("icache.line_bytes")) {}

PKBENCH_FOR_EACH_CPU bool Walks::begin_batch(const Batch& batch, bool measured) {
    for (const Exit& exit : batch.exits.subspan(visits_.size())) {
        visits_.emplace_back(exit.block, 0);
    }
    instructions_ += measured ? batch.instructions : 0;
    const EventFinder::Found* const all_found = finder_.find(batch);
    const EventFinder::Found* found = all_found;
    while (found->visit != kBatchVisits) {
        ++found;
    }
    graph_.begin_batch(batch, {all_found, std::exchange(found, all_found)});

    Edge* edge = ideal_edge_;
    DelayGraph::Sum sum;
    Cycle origin = 0;
    u32 lines = 0;
    const auto ideal = [&](u32 run) __attribute__((always_inline)) {
        return Ideal{sum.others,
                     static_cast<i32>(sum.stall_fetch),
                     static_cast<i32>(sum.stall_data),
                     edge,
                     edge->to,
                     run,
                     origin,
                     lines};
    };
    for (u32 visit = 0; visit < batch.visits.size(); ++visit) {
        const u32 exit = batch.visits[visit].exit;
        visits_[exit].second += measured ? 1 : 0;
        const EventFinder::Found* const first = found;
        while (found->visit == visit) {
            ++found;
        }
        const u32 run = graph_.number_of(exit, {first, found});
        ideal_[visit] = ideal(run);
        for (u32 answer = run;; answer = 0) {
            edge = graph_.follow(edge, answer, kAfterBlock, visit);
            origin += edge->moves;
            graph_.add(sum, *edge);
            if (edge->question == Question::NextBlock) {
                break;
            }
            lines_[lines++] = {edge->subject, visit};
            if (!std::exchange(is_listed_[edge->subject], true)) {
                different_lines_.push_back(edge->subject);
            }
        }
    }
    ideal_[batch.visits.size()] = ideal(0);
    ideal_edge_ = edge;
    return found != all_found;
}

template <class Caches>
PKBENCH_FOR_EACH_CPU void Walks::walk(Machine& machine, Caches& caches, u32 visits, bool measured) {
    const auto is_silent = [&](u32 line) { return caches.is_silent(line); };
    bool all_are_silent = std::ranges::all_of(different_lines_, is_silent);
    Edge* edge = machine.edge;
    DelayGraph::Sum sum;
    for (u32 visit = 0; visit < visits; ++visit) {
        if (const Ideal& from = ideal_[visit]; edge->to == from.node && !caches.follows_calls()) {
            visit = std::min(caches.next_data() >> 8, visits);
            const Line* const end = &lines_[all_are_silent ? from.lines : ideal_[visit].lines];
            if (const Line* const loud =
                    std::ranges::find_if_not(&lines_[from.lines], end, is_silent, &Line::number);
                loud != end) {
                visit = loud->visit;
            }
            const Ideal& to = ideal_[visit];
            for (u32 index = from.lines; caches.sees_hits() && index < to.lines; ++index) {
                caches.hit(lines_[index].number);
            }
#pragma GCC unroll 3
            for (std::size_t index = 0; index < sum.others.size(); ++index) {
                sum.others[index] += to.costs[index] - from.costs[index];
            }
            sum.stall_fetch += to.stall_fetch - from.stall_fetch;
            sum.stall_data += to.stall_data - from.stall_data;
            caches.move_origin(to.origin - from.origin);
            edge = to.edge;
            if (visit == visits) {
                break;
            }
        }
        caches.begin_visit(visit);
        const auto step = [&](u32 answer) __attribute__((always_inline)) {
            const u32 due = std::min(caches.next_data() - (visit << 8), kAfterBlock);
            edge = graph_.follow(edge, answer, due, visit);
            caches.move_origin(edge->moves);
            graph_.add(sum, *edge);
        };
        // Each kind of step has its own code, so that the host predicts each one's branches apart.
        for (step(ideal_[visit].run); edge->question != Question::NextBlock;) {
            if (edge->question == Question::Data) {
                step(caches.of_data(edge->subject, edge->at));
            } else if (caches.is_silent(edge->subject)) {
                caches.hit(edge->subject);
                step(0);
            } else {
                all_are_silent = false;
                step(caches.of_fetch(edge->subject, edge->at));
            }
        }
        caches.end_visit();
    }
    machine.edge = edge;
    if (measured) {
        DelayGraph::Sum(sum).add_to(machine.costs);
    }
}

void Walks::end_batch(const Batch& batch, bool measured) {
    for (Machine& machine : machines_) {
        const auto run = [&](auto& caches) {
            caches.begin_batch(batch, measured);
            walk(machine, caches, static_cast<u32>(batch.visits.size()), measured);
            caches.end_batch();
        };
        std::visit(run, machine.caches);
    }
    for (const u32 line : different_lines_) {
        is_listed_[line] = false;
    }
    different_lines_.clear();
}

void Walks::start_afresh() {
    std::vector kept{&ideal_edge_};
    for (Machine& machine : machines_) {
        kept.push_back(&machine.edge);
    }
    graph_.start_afresh(kept);
}

void Walks::forget_code() {
    forgotten_ = mix();
    visits_.clear();
    start_afresh();
}

Mix Walks::mix() const {
    Mix mix = forgotten_;
    for (const auto& [block, visits] : visits_) {
        mix.add(*block, visits);
    }
    return mix;
}

Counts Walks::counts(const Machine& machine) const {
    Counts counts = graph_.processor().counts({mix(), machine.costs});
    std::visit([&](const auto& caches) { caches.report(counts); }, machine.caches);
    return counts;
}

u64 Walks::cycles(const Machine& machine) const {
    const auto stalls = std::span(machine.costs).first<sizeof(Stalls) / sizeof(i32)>();
    return instructions_ + static_cast<u64>(std::accumulate(stalls.begin(), stalls.end(), i64{0}));
}

} // namespace pkbench::timing
