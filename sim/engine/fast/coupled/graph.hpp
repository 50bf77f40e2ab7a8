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

    struct alignas(32) Edge {
        u64 key = 0;
        Node to = 0;
        u32 costs = 0;   // of the instructions that end on the way, as `costs()` numbers them
        Cycle moves = 0; // the origin, on the way
        // What `to` asks.
        Cycle at = 0;
        u32 subject = 0; // a line, or a transfer's number
        Question question = Question::NextBlock;
    };
    // A visit to a block, which is read only if an edge must be worked out.
    struct Run {
        const Exit* exit;
        const Code* code;
        std::span<const EventFinder::Found> events;
    };

    DelayGraph(const Settings& machine, u64 window_bytes);

    [[nodiscard]] const Processor& processor() const { return processor_; }
    // The first node, at which no instruction has run.
    static constexpr Node kStart = 1;
    // The answer to NextBlock.
    u32 number_of(u32 exit, std::span<const EventFinder::Found> events);

    // `due` is the next transfer of the block that is not a hit. The result lasts until the next
    // call.
    [[gnu::always_inline]] const Edge& follow(Node from, u32 answer, u32 due, const Run& run) {
        const u64 key = u64{answer} << 32 | from << 8 | due;
        const Edge& edge = slot(key);
        return edge.key == key ? edge : learn(key, run);
    }
    [[nodiscard]] const Costs<i32>& costs(const Edge& edge) const { return costs_[edge.costs]; }

    [[nodiscard]] std::size_t bytes() const;
    // Forgets all but these ends of blocks, which are numbered afresh.
    void start_afresh(std::span<Node* const> kept);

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

    // The edge, or the empty slot in which it belongs.
    [[gnu::always_inline]] Edge& slot(u64 key) {
        u64 index = key * kGoldenRatio >> shift_;
        while (edges_[index].key != key && edges_[index].key != 0) [[unlikely]] {
            index = (index + 1) & (~u64{0} >> shift_);
        }
        return edges_[index];
    }
    const Edge& learn(u64 key, const Run& run);
    const Edge& add(const Edge& edge);
    Node node_of(const Point& point);
    [[nodiscard]] Point point_of(Node node) const;

    u32 of_fetch(u32 line, Cycle at) override { return ask(Question::Fetch, line, at); }
    u32 of_data(u32 transfer, Cycle at) override { return ask(Question::Data, transfer, at); }
    void move_origin(Cycle origin) override { learning_.edge.moves += origin; }
    u32 ask(Question question, u32 subject, Cycle at);

    Processor processor_;
    std::vector<Edge> edges_; // a hash table
    u32 shift_ = 0;
    std::size_t edge_count_ = 0;
    Numbering states_;
    Numbering points_;
    Numbering runs_;
    Numbering cost_numbers_;
    std::vector<Costs<i32>> costs_;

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
