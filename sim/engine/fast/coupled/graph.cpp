#include "fast/coupled/graph.hpp"

namespace pkbench::timing {
namespace {

constexpr u32 kFirstTableBits = 10;
constexpr u32 kHasEvents = 1U << 31;

template <class T>
std::string bytes_of(const T& value) {
    static_assert(std::has_unique_object_representations_v<T>);
    return {reinterpret_cast<const char*>(&value), sizeof value};
}

} // namespace

DelayGraph::DelayGraph(const Settings& machine, u64 window_bytes)
    : processor_(machine, machine.number("icache.line_bytes"), window_bytes, this) {
    start_afresh({});
    node_of({.state = states_.number_of(processor_.state())});
}

u32 DelayGraph::number_of(u32 exit, std::span<const EventFinder::Found> events) {
    if (events.empty()) [[likely]] {
        return exit;
    }
    std::string text = bytes_of(exit);
    for (const EventFinder::Found& found : events) {
        text += bytes_of(found.event);
    }
    return kHasEvents | runs_.number_of(text);
}

// The processor runs its instruction again from the start, and is given the answers so far.
const DelayGraph::Edge& DelayGraph::learn(u64 key, const Run& run) {
    auto& [edge, due, answers, calls, open_call, state, events] = learning_;
    const Node from = static_cast<u32>(key) >> 8;
    const auto answer = static_cast<u32>(key >> 32);
    edge = {.key = key};
    due = key & 0xff;

    Point point = point_of(from);
    if (point.run == kBetweenBlocks) {
        point.run = answer;
        answers.clear();
    } else {
        answers.assign(point.call + 1, 0);
        answers.back() = answer;
        for (Point later = point; later.parent != 0; later = point_of(later.parent)) {
            answers[point_of(later.parent).call] = later.answer;
        }
        point.parent = from;
        point.answer = answer;
    }

    events.clear();
    std::ranges::transform(run.events, std::back_inserter(events), &EventFinder::Found::event);
    Ending ending{*run.exit, *run.code, nullptr, {}, {}};
    processor_.set_state(states_[point.state]);
    processor_.begin_block(*run.exit, events, {});
    Costs<i32> total{};
    for (;;) {
        state = processor_.state();
        calls = 0;
        const Costs<i32> costs = processor_.run_instruction(point.instruction, ending);
        if (edge.question != Question::NextBlock) {
            point.state = states_.number_of(state);
            point.call = open_call;
            break;
        }
        std::ranges::transform(total, costs, total.begin(), std::plus{});
        if (++point.instruction == run.exit->instructions) {
            processor_.end_block(*run.exit);
            point = {.state = states_.number_of(processor_.state())};
            break;
        }
        processor_.move_origin();
        answers.clear();
        point.parent = point.answer = 0;
    }
    edge.to = node_of(point);
    edge.costs = cost_numbers_.number_of(bytes_of(total));
    costs_.resize(std::max<std::size_t>(costs_.size(), edge.costs + 1), total);
    return add(edge);
}

// The first open question ends the edge. What the instruction does after it is thrown away.
u32 DelayGraph::ask(Question question, u32 subject, Cycle at) {
    auto& [edge, due, answers, calls, open_call, state, events] = learning_;
    const u16 call = calls++;
    if (call < answers.size()) {
        return answers[call];
    }
    if (edge.question == Question::NextBlock && (question == Question::Fetch || subject >= due)) {
        edge.question = question;
        edge.subject = subject;
        edge.at = at;
        open_call = call;
    }
    return 0;
}

const DelayGraph::Edge& DelayGraph::add(const Edge& edge) {
    // A table that is kept three quarters empty is seldom searched past the first slot.
    if (++edge_count_ * 4 > edges_.size()) {
        --shift_;
        for (const Edge& old : std::exchange(edges_, std::vector<Edge>(2 * edges_.size()))) {
            if (old.key != 0) {
                slot(old.key) = old;
            }
        }
    }
    return slot(edge.key) = edge;
}

// No node is 0, so that no key is.
DelayGraph::Node DelayGraph::node_of(const Point& point) {
    return 1 + points_.number_of(bytes_of(point));
}

DelayGraph::Point DelayGraph::point_of(Node node) const {
    Point point{};
    points_[node - 1].copy(reinterpret_cast<char*>(&point), sizeof point);
    return point;
}

std::size_t DelayGraph::bytes() const {
    return (edges_.size() * sizeof(Edge)) + states_.bytes() + points_.bytes() + runs_.bytes() +
           (2 * cost_numbers_.bytes());
}

void DelayGraph::start_afresh(std::span<Node* const> kept) {
    std::vector<std::string> states;
    for (const Node* node : kept) {
        states.push_back(states_[point_of(*node).state]);
    }
    edges_ = std::vector<Edge>(1U << kFirstTableBits);
    shift_ = 64 - kFirstTableBits;
    edge_count_ = 0;
    states_ = points_ = runs_ = cost_numbers_ = {};
    costs_.clear();
    for (std::size_t index = 0; index < kept.size(); ++index) {
        *kept[index] = node_of({.state = states_.number_of(states[index])});
    }
}

} // namespace pkbench::timing
