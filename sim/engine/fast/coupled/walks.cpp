#include "fast/coupled/walks.hpp"

#include <numeric>

#include "base/host_cpu.hpp"

namespace pkbench::timing {
namespace {

using Edge = DelayGraph::Edge;
using Question = DelayGraph::Question;

template <class Count>
[[gnu::always_inline]] inline void add_to(Costs<Count>& sum, const Costs<i32> more) {
#pragma GCC unroll 12
    for (std::size_t index = 0; index < sum.size(); ++index) {
        sum[index] += more[index];
    }
}

} // namespace

Walks::Walks(const Settings& machine, u64 window_bytes)
    : finder_(machine), graph_(machine, window_bytes),
      is_listed_(window_bytes / machine.number("icache.line_bytes")) {}

PKBENCH_FOR_EACH_CPU bool Walks::begin_batch(const Batch& batch, bool measured) {
    for (const Exit& exit : batch.exits.subspan(visits_.size())) {
        visits_.emplace_back(exit.block, 0);
    }
    instructions_ += measured ? batch.instructions : 0;
    const EventFinder::Found* const all_found = finder_.find(batch);
    const EventFinder::Found* found = all_found;
    Ideal now{.node = ideal_node_};
    for (u32 visit = 0; visit < batch.visits.size(); ++visit) {
        const u32 exit = batch.visits[visit].exit;
        visits_[exit].second += measured ? 1 : 0;
        const EventFinder::Found* const first = found;
        while (found->visit == visit) {
            ++found;
        }
        runs_[visit] = {&batch.exits[exit], batch.code, {first, found}};
        now.run = found == first ? exit : graph_.number_of(exit, {first, found});
        ideal_[visit] = now;
        for (u32 answer = now.run;; answer = 0) {
            const Edge& edge = graph_.follow(now.node, answer, kAfterBlock, runs_[visit]);
            now.node = edge.to;
            now.origin += edge.moves;
            add_to(now.costs, graph_.costs(edge));
            if (edge.question == Question::NextBlock) {
                break;
            }
            lines_[now.lines++] = {edge.subject, visit};
            if (std::exchange(is_listed_[edge.subject], 1) == 0) {
                different_lines_.push_back(edge.subject);
            }
        }
    }
    ideal_[batch.visits.size()] = now;
    ideal_node_ = now.node;
    return found != all_found;
}

template <class Caches>
PKBENCH_FOR_EACH_CPU void Walks::walk(Machine& machine, Caches& caches, u32 visits, bool measured) {
    const auto is_silent = [&](u32 line) { return caches.is_silent(line); };
    bool all_are_silent = std::ranges::all_of(different_lines_, is_silent);
    DelayGraph::Node node = machine.node;
    Costs<i64> costs{};
    for (u32 visit = 0; visit < visits; ++visit) {
        if (const Ideal& from = ideal_[visit]; node == from.node && !caches.follows_calls()) {
            visit = std::min(caches.next_data() >> 8, visits);
            const Line* const end = &lines_[all_are_silent ? from.lines : ideal_[visit].lines];
            if (const Line* const loud =
                    std::ranges::find_if_not(&lines_[from.lines], end, is_silent, &Line::number);
                loud != end) {
                visit = loud->visit;
            }
            const Ideal& to = ideal_[visit];
            Costs<i32> skipped{};
            std::ranges::transform(to.costs, from.costs, skipped.begin(), std::minus{});
            add_to(costs, skipped);
            caches.move_origin(to.origin - from.origin);
            node = to.node;
            if (visit == visits) {
                break;
            }
        }
        caches.begin_visit(visit);
        for (u32 answer = ideal_[visit].run;;) {
            const u32 due = std::min(caches.next_data() - (visit << 8), kAfterBlock);
            const Edge& edge = graph_.follow(node, answer, due, runs_[visit]);
            node = edge.to;
            caches.move_origin(edge.moves);
            add_to(costs, graph_.costs(edge));
            if (edge.question == Question::NextBlock) {
                break;
            }
            if (edge.question == Question::Data) {
                answer = caches.of_data(edge.subject, edge.at);
            } else if (caches.is_silent(edge.subject)) {
                answer = 0;
            } else {
                answer = caches.of_fetch(edge.subject, edge.at);
                all_are_silent = false;
            }
        }
        caches.end_visit();
    }
    machine.node = node;
    if (measured) {
        std::ranges::transform(machine.costs, costs, machine.costs.begin(), std::plus{});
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
        is_listed_[line] = 0;
    }
    different_lines_.clear();
}

void Walks::start_afresh() {
    std::vector kept{&ideal_node_};
    for (Machine& machine : machines_) {
        kept.push_back(&machine.node);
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
    return std::accumulate(stalls.begin(), stalls.end(), instructions_);
}

} // namespace pkbench::timing
