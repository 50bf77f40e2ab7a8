#include "fast/host_code/graph.hpp"

#include <algorithm>

namespace pkbench::host_code {
namespace {

constexpr Value kNothing = Value::of(0);

bool commutes(Does does) {
    return does == Does::Add || (does >= Does::Multiply && does <= Does::Xor);
}

} // namespace

Value Graph::add(const Node& node) {
    nodes.push_back(node);
    nodes.back().op = op;
    nodes.back().traced = traced;
    return {static_cast<u32>(nodes.size() - 1)};
}

const Node* Graph::made_by(Value x, Does does) const {
    return !x.is_constant() && nodes[x.node].does == does ? &nodes[x.node] : nullptr;
}

bool Graph::is_word(Value x) const {
    if (x.is_constant()) {
        return x.constant >> 32 == 0;
    }
    const Node& node = nodes[x.node];
    if (node.does == Does::Pick) {
        return is_word(node.c) && is_word(node.d);
    }
    return !node.wide || node.does == Does::Test ||
           (node.does == Does::ShiftRight && (node.b.constant >= 32 || is_word(node.a)));
}

std::pair<Value, i32> Graph::split(Value word) const {
    if (word.is_constant()) {
        return {kNothing, static_cast<i32>(word.constant)};
    }
    const Node* sum = made_by(word, Does::Add);
    if (sum != nullptr && !sum->wide && sum->b.is_constant()) {
        return {sum->a, static_cast<i32>(sum->b.constant)};
    }
    return {word, 0};
}

Value Graph::binary(Does does, bool wide, Value a, Value b) {
    if (a.is_constant() && commutes(does)) {
        std::swap(a, b);
    }
    if (!wide && b.is_constant() && (does == Does::Add || does == Does::Subtract)) {
        const auto [base, offset] = split(a);
        const u64 change = does == Does::Add ? b.constant : 0 - b.constant;
        does = Does::Add;
        a = base;
        b = Value::of(static_cast<u32>(static_cast<u32>(offset) + change));
    }
    if (b == kNothing) {
        return does == Does::And || does == Does::Multiply ? b : a;
    }
    return add({.does = does, .wide = wide, .a = a, .b = b});
}

Value Graph::truncate(Value x) {
    if (is_word(x)) {
        return x;
    }
    const Node node = nodes[x.node];
    if (node.does == Does::SignExtend) {
        return node.a;
    }
    if (node.does == Does::ShiftLeft && node.b.is_constant() && node.b.constant < 32 &&
        is_word(node.a)) {
        return binary(Does::ShiftLeft, false, node.a, node.b);
    }
    if (node.does == Does::ShiftSigned && node.b.is_constant()) {
        if (const Node* extension = made_by(node.a, Does::SignExtend);
            extension && extension->wide) {
            const Value by = Value::of(std::min<u64>(node.b.constant, 31));
            return binary(Does::ShiftSigned, false, extension->a, by);
        }
    }
    return add({.does = Does::Truncate, .a = x});
}

// Whether one test is of x - y against 0, and the other of x against y.
bool Graph::compares_difference(const Node& with_zero, const Node& pair) const {
    if (with_zero.wide || pair.wide || with_zero.b != kNothing) {
        return false;
    }
    if (pair.b.is_constant()) {
        const auto [base, offset] = split(pair.a);
        const u64 less = static_cast<u32>(offset) - pair.b.constant;
        return split(with_zero.a) == std::pair(base, static_cast<i32>(less));
    }
    const Node* difference = made_by(with_zero.a, Does::Subtract);
    return difference != nullptr && !difference->wide && difference->a == pair.a &&
           difference->b == pair.b;
}

// Most of this finds the comparison that a condition on the guest's flags comes to.
Value Graph::test(Condition condition, bool wide, Value a, Value b) {
    using enum Condition;
    const Node* left = made_by(a, Does::Test);
    const Node* right = made_by(b, Does::Test);
    if (condition == Unequal && b == kNothing) {
        const Node* got = made_by(a, Does::Get);
        if (left != nullptr || (got != nullptr && got->detail > kResultSlot)) {
            return a;
        }
    }
    if (left != nullptr && condition == Unequal && b == Value::of(1)) {
        return test(opposite(left->condition), left->wide, left->a, left->b);
    }
    if (const Node* extension = made_by(a, Does::SignExtend);
        extension != nullptr && extension->wide && wide && condition == Less && b == kNothing) {
        return test(Less, false, extension->a, b);
    }
    if (left != nullptr && right != nullptr) {
        if (condition == Equal && left->condition == Less &&
            right->condition == DifferenceOverflows && compares_difference(*left, *right)) {
            return test(NotLess, false, right->a, right->b);
        }
        if (condition == Above && (left->condition == NotLess || left->condition == NotBelow) &&
            right->condition == Equal && compares_difference(*right, *left)) {
            return test(left->condition == NotLess ? Greater : Above, false, left->a, left->b);
        }
    }
    return add({.does = Does::Test, .wide = wide, .condition = condition, .a = a, .b = b});
}

Node Graph::when(Value truth, Node node) const {
    const Node nonzero{.does = Does::Test, .condition = Condition::Unequal, .a = truth};
    const Node* tested = made_by(truth, Does::Test);
    const Node& source = tested != nullptr ? *tested : nonzero;
    node.wide = source.wide;
    node.condition = source.condition;
    node.a = source.a;
    node.b = source.b;
    return node;
}

} // namespace pkbench::host_code
