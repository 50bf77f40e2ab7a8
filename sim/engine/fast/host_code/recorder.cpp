#include "fast/host_code/recorder.hpp"

#include <algorithm>
#include <limits>

#include "exec/handlers.hpp"

namespace pkbench::host_code {
namespace {

constexpr SlotSet only(u32 slot) { return SlotSet{1} << slot; }

// The span that covers both, if one check can.
std::optional<Span> joined(const Span& x, const Span& y) {
    const Span& stricter = x.alignment >= y.alignment ? x : y;
    const Span both{std::min(x.low, y.low), std::max(x.high, y.high), stricter.aligned_at,
                    stricter.alignment, static_cast<u8>(x.permissions | y.permissions)};
    const bool agree = (i64{x.aligned_at} - y.aligned_at) % std::min(x.alignment, y.alignment) == 0;
    return agree && i64{both.high} - both.low < Memory::kPageBytes ? std::optional(both)
                                                                   : std::nullopt;
}

} // namespace

Term& Recorder::State::operator[](u32 slot) {
    switch (slot) {
    case kResultSlot: return flags.result;
    case kCarrySlot: return flags.c;
    case kOverflowSlot: return flags.v;
    default: return r[slot];
    }
}

Recorder::Recorder(std::size_t ops, u32 stack_pointer) : stack_pointer_(stack_pointer), uses_(ops) {
    graph_.nodes.reserve(kSlots + (8 * ops));
    forget_values();
}

void Recorder::forget_values() {
    for (u32 slot = 0; slot < kSlots; ++slot) {
        const Node get{.does = Does::Get, .wide = slot == kResultSlot, .detail = slot};
        state_[slot] = {slot == kZero ? Value::of(0) : graph_.add(get), &graph_, only(slot)};
    }
    before_ = state_;
    admitted_.clear();
}

void Recorder::begin_op(u32 op) {
    graph_.op = op;
    uses_[op].reads = 0;
}

Value Recorder::use(const Term& term) {
    uses_[graph_.op].reads |= term.sources;
    return term.value;
}

void Recorder::end_op(Symbol<bool> runs) {
    for (u32 slot = 0; slot < kSlots; ++slot) {
        Term& now = state_[slot];
        Term& old = before_[slot];
        if (now.sources == old.sources && now.value == old.value) {
            continue;
        }
        const Value value = use(pick(runs, Symbol<u64>(now), Symbol<u64>(old)));
        graph_.add(
            slot > kResultSlot
                ? graph_.when(value, {.does = Does::PutFlag, .detail = slot})
                : Node{.does = Does::Put, .wide = slot == kResultSlot, .a = value, .detail = slot});
        uses_[graph_.op].writes |= only(slot);
        now = old = {value, &graph_, only(slot)};
    }
}

Value Recorder::span_for(Value base, const Span& wanted) {
    for (const Value admitted : admitted_) {
        const Node& node = graph_.nodes[admitted.node];
        Span& span = graph_.spans[node.detail];
        // Constant addresses have no base in common, so a literal and a variable are kept apart.
        if (node.a == base && (!base.is_constant() || span.permissions == wanted.permissions)) {
            if (const std::optional<Span> both = joined(span, wanted)) {
                span = *both;
                return admitted;
            }
        }
    }
    const auto number = static_cast<u32>(graph_.spans.size());
    graph_.spans.push_back(wanted);
    return admitted_.emplace_back(graph_.add({.does = Does::Admit, .a = base, .detail = number}));
}

void Recorder::admit(Word address, u32 bytes, bool stores, u32 tag) {
    auto [base, offset] = graph_.split(use(address));
    if (offset > std::numeric_limits<i32>::max() - static_cast<i32>(bytes)) {
        graph_.add({.does = Does::Leave}); // its offsets would wrap
        offset = 0;
    }
    const u8 permission = stores ? Memory::kPlainWrite : Memory::kRead;
    const i32 last = offset + static_cast<i32>(bytes) - 1;
    span_ = span_for(base, {offset, last, offset, std::min(bytes, 4U), permission});
    for_each_touch(bytes, [&, first = offset](u32 at) {
        graph_.add({.does = Does::Trace,
                    .a = span_,
                    .detail = tag,
                    .offset = first + static_cast<i32>(at)});
        ++graph_.traced;
    });
}

Word Recorder::load(Word address, u32 bytes) {
    const i32 offset = graph_.split(address.value).second;
    return Word(Term{
        graph_.add({.does = Does::Load, .a = span_, .detail = bytes, .offset = offset}), &graph_});
}

void Recorder::store(Word address, Word value, u32 bytes) {
    const i32 offset = graph_.split(address.value).second;
    graph_.add(
        {.does = Does::Store, .a = span_, .b = use(value), .detail = bytes, .offset = offset});
}

void Recorder::divide(const Node& node) {
    graph_.add(node);
    graph_.traced = 0;
    forget_values();
}

// What the interpreter needs if it takes over at each op. It explains a fault by the SP.
std::vector<SlotSet> Recorder::live_before_ops() const {
    std::vector<SlotSet> live(uses_.size() + 1, kEverything);
    for (std::size_t op = uses_.size(); op-- > 0;) {
        const auto [reads, writes, skips_to] = uses_[op];
        live[op] = only(stack_pointer_) | reads | (live[op + 1] & ~writes) |
                   (skips_to != 0 ? live[skips_to] : 0);
    }
    return live;
}

Plan Recorder::finish() {
    const std::vector<SlotSet> live_before = live_before_ops();
    const std::vector<Node>& nodes = graph_.nodes;
    std::vector<bool> needed(nodes.size());
    // Each node's place in the order, and its number. A loaded register is put away at once, or a
    // long list of them would not fit in the host's.
    std::vector<std::pair<u32, u32>> places;
    SlotSet live = kEverything;
    SlotSet live_at_join = 0;
    for (auto at = static_cast<u32>(nodes.size()); at-- > 0;) {
        const Node& node = nodes[at];
        bool keep = needed[at] || node.does >= Does::Admit;
        u32 place = at;
        if (node.does == Does::Put || node.does == Does::PutFlag) {
            keep = (live & only(node.detail)) != 0;
            live &= ~only(node.detail);
            if (node.does == Does::Put && !node.a.is_constant() &&
                nodes[node.a.node].does == Does::Load && nodes[node.a.node].op == node.op) {
                place = node.a.node;
            }
        } else if (node.does == Does::Get) {
            live |= keep ? only(node.detail) : 0;
        } else if (node.does == Does::Join) {
            live_at_join = live;
        } else if (node.does == Does::SkipIf) {
            live |= live_at_join;
        } else if (node.does == Does::Admit || node.does >= Does::Leave) {
            live |= live_before[node.op];
        }
        if (keep) {
            places.emplace_back(place, at);
            for (const Value input : node.inputs()) {
                if (!input.is_constant()) {
                    needed[input.node] = true;
                }
            }
        }
    }
    std::ranges::sort(places);
    Plan plan{std::move(graph_), std::vector<u32>(places.size())};
    std::ranges::transform(places, plan.order.begin(), &std::pair<u32, u32>::second);
    return plan;
}

} // namespace pkbench::host_code
