// Times the machines that have one processor, and differ only in what lies behind CoupledPorts.
//
// Each walks the processor's graph, with its own caches' answers. An ideal machine, in which every
// access hits, goes first. A machine that is at the same node as the ideal one takes that one's
// costs, up to the next visit in which its caches have something to do.
#pragma once

#include <deque>
#include <variant>

#include "fast/coupled/caches.hpp"
#include "fast/coupled/graph.hpp"

namespace pkbench::timing {

class Walks {
public:
    struct Machine {
        std::variant<BareCaches, FilteredCaches> caches;
        DelayGraph::Edge* edge = nullptr; // the last that it took
        Costs<i64> costs{};

        template <class Caches, class... Arguments>
        explicit Machine(std::in_place_type_t<Caches> type, const Arguments&... arguments)
            : caches(type, arguments...) {}
    };

    Walks(const Settings& machine, u32 store_cycles, u64 window_bytes);

    // The arguments are those of the caches' constructor. All come before the first batch.
    template <class Caches, class... Arguments>
    const Machine& add(const Arguments&... arguments) {
        Machine& machine = machines_.emplace_back(std::in_place_type<Caches>, arguments...);
        machine.edge = ideal_edge_;
        return machine;
    }

    [[nodiscard]] bool needs_operands(const Operation& op) const {
        return finder_.needs_operands(op);
    }
    // Runs the ideal machine. Returns whether any visit had an event.
    bool begin_batch(const Batch& batch, bool measured);
    // Runs the others, once their D-caches have taken the batch.
    void end_batch(const Batch& batch, bool measured);
    void forget_code();

    [[nodiscard]] std::size_t bytes() const { return graph_.bytes(); }
    void start_afresh();
    // Of the measured batches.
    [[nodiscard]] Counts counts(const Machine& machine) const;
    [[nodiscard]] u64 cycles(const Machine& machine) const;

private:
    // Where the ideal machine is at the start of a visit. The sums are over the batch so far.
    struct Ideal {
        DelayGraph::Sum::Others costs{};
        i32 stall_fetch = 0;
        i32 stall_data = 0;
        DelayGraph::Edge* edge = nullptr;
        DelayGraph::Node node = 0;
        u32 run = 0; // as the graph numbers it
        Cycle origin = 0;
        u32 lines = 0; // how many of `lines_`
    };
    // A line that the ideal machine's fetching moves into.
    struct Line {
        u32 number;
        u32 visit;
    };

    template <class Caches>
    void walk(Machine& machine, Caches& caches, u32 visits, bool measured);
    [[nodiscard]] Mix mix() const;

    EventFinder finder_;
    DelayGraph graph_;
    std::deque<Machine> machines_;

    std::array<Ideal, kBatchVisits + 1> ideal_{};
    DelayGraph::Edge* ideal_edge_ = graph_.start();
    LazyArray<Line> lines_{std::size_t{kBatchVisits} * TimedBlock::kMaxTouches};
    std::vector<u32> different_lines_;
    LazyArray<bool> is_listed_; // by line, among those

    std::vector<std::pair<const Block*, u64>> visits_; // by exit
    Mix forgotten_;
    u64 instructions_ = 0;
};

} // namespace pkbench::timing
