// What a processor does between one question to its caches and the next, remembered as a graph.
//
// A node is a point at which the caches must be asked: a fetch from a new line, or a transfer that
// the D-cache cannot serve alone. The end of a block is a node too. Each answer leads along an edge
// to the next node. A node is named by the processor's state before its instruction, so paths that
// part at a miss soon join again, and a block's misses add nodes but do not multiply them.
#pragma once

#include "fast/memo/numbering.hpp"
#include "machine/processor.hpp"

namespace pkbench::timing {

class DelayGraph final : private Delays {
public:
    using Node = u32;
    enum class Question : u8 { Fetch, Data, NextBlock };

    // It fills one line of the host's cache, and edges that are first used together lie together.
    struct alignas(64) Edge {
        Node to = 0;
        Cycle moves = 0; // the origin, on the way
        // The costs of the instructions that end on the way. Only these two grow with the answers,
        // so the others come in few combinations, which are numbered.
        i32 stall_fetch = 0;
        i32 stall_data = 0;
        u32 other_costs : 24 = 0;
        // What `to` asks.
        Question question : 8 = Question::NextBlock;
        u32 subject = 0; // a line, or a transfer's number
        Cycle at = 0;
        // Some edges that have followed this one, which spare most steps a search.
        std::array<u32, 3> inputs{};
        std::array<Edge*, 3> successors{};
    };
    // A sum of edges' costs over part of a batch.
    struct Sum {
        using Four = i32 __attribute__((vector_size(4 * sizeof(i32))));
        using Others = std::array<Four, sizeof(Costs<i32>) / sizeof(Four)>;

        Others others{};
        i64 stall_fetch = 0;
        i64 stall_data = 0;

        void add_to(Costs<i64>& costs) const;
    };

    // `store_cycles` is the delay of a store about which the caches are not asked.
    DelayGraph(const Settings& machine, u32 store_cycles, u64 window_bytes);

    [[nodiscard]] const Processor& processor() const { return processor_; }
    // An edge to the node at which no instruction has run. It lasts until the graph starts afresh.
    Edge* start() { return edge_to_end(first_state_); }
    // The events are those of the whole batch.
    void begin_batch(const Batch& batch, std::span<const EventFinder::Found> events) {
        batch_ = &batch;
        events_ = events;
    }
    // The answer to NextBlock.
    u32 number_of(u32 exit, std::span<const EventFinder::Found> events) {
        return events.empty() ? 2 * exit : (2 * number_with_events(exit, events)) + 1;
    }

    // `due` is the next transfer of the visit's block that is not a hit.
    [[gnu::always_inline]] Edge* follow(Edge* last, u32 answer, u32 due, u32 visit) {
        // This is never 0, which marks an empty place, and fits 32 bits unless the answer is huge.
        const u64 input = (u64{answer} << 8 | due) + 1;
        Edge* const edge = last->inputs[0] == input   ? last->successors[0]
                           : last->inputs[1] == input ? last->successors[1]
                           : last->inputs[2] == input ? last->successors[2]
                                                      : search(*last, input, visit);
        // The host often guesses wrongly which comes next, and then need not wait for its memory.
#pragma GCC unroll 3
        for (const Edge* successor : edge->successors) {
            __builtin_prefetch(successor);
        }
        return edge;
    }
    [[gnu::always_inline]] void add(Sum& sum, const Edge& edge) const {
#pragma GCC unroll 3
        for (std::size_t index = 0; index < sum.others.size(); ++index) {
            sum.others[index] += other_costs_[edge.other_costs][index];
        }
        sum.stall_fetch += edge.stall_fetch;
        sum.stall_data += edge.stall_data;
    }

    [[nodiscard]] std::size_t bytes() const;
    // Forgets all but the ends of blocks that these edges lead to, and replaces the edges.
    void start_afresh(std::span<Edge** const> kept);

private:
    // A node in full. If its instruction has asked before, `parent` did so and was told `answer`.
    struct Point {
        u32 state;
        u32 run = kBetweenBlocks;
        Node parent = 0;
        u32 answer = 0;
        u16 instruction = 0;
        u16 call = 0; // how many calls of Delays the instruction has made before
    };
    static constexpr u32 kBetweenBlocks = ~0U;

    struct Slot {
        u64 key = 0; // the input, then the node
        Edge* edge = nullptr;
    };

    u32 number_with_events(u32 exit, std::span<const EventFinder::Found> events);
    Edge* search(Edge& last, u64 input, u32 visit);
    Slot& slot(u64 key);
    Edge* learn(Node from, u32 answer, u32 next_due, u32 visit);
    Edge* keep(const Edge& edge);
    Edge* edge_to_end(const std::string& state);
    Node node_of(const Point& point);
    [[nodiscard]] Point point_of(Node node) const;

    u32 of_fetch(u32 line, Cycle at) override { return ask(Question::Fetch, line, at); }
    u32 of_data(u32 transfer, Cycle at) override;
    void move_origin(Cycle origin) override { learning_.edge.moves += origin; }
    u32 ask(Question question, u32 subject, Cycle at);

    Processor processor_;
    std::string first_state_;
    u32 store_cycles_;
    const Block* block_ = nullptr; // that is being learnt
    const Batch* batch_ = nullptr;
    std::span<const EventFinder::Found> events_;

    std::pmr::monotonic_buffer_resource edges_;
    std::vector<Slot> slots_; // a hash table
    u32 shift_ = 0;
    std::size_t edge_count_ = 0;
    Numbering states_;
    Numbering points_;
    Numbering runs_;
    Numbering cost_numbers_;
    std::vector<Sum::Others> other_costs_;

    struct {
        Edge edge;
        u32 due = 0;
        std::vector<u32> answers; // to the instruction's first calls
        u16 calls = 0;
        u16 open_call = 0; // the first that has no answer, once `edge` has its question
        std::string state; // before the instruction
        std::vector<Event> events;
    } learning_;
};

} // namespace pkbench::timing
