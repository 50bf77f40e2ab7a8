// A stand-in for an integer. Arithmetic on it adds nodes to a graph, so an instruction's meaning
// writes itself down when it runs on symbols. base/primitives.hpp says what each function means.
#pragma once

#include <functional>

#include "fast/host_code/graph.hpp"

namespace pkbench::host_code {

// What a symbol holds, whatever its type.
struct Term {
    Value value;
    Graph* graph = nullptr; // may be null for a constant
    SlotSet sources = 0;    // the slots that the op under way has read to make it

    [[nodiscard]] Graph* graph_with(const Term& other) const {
        return graph != nullptr ? graph : other.graph;
    }
};

// T is bool, or a word or doubleword with or without a sign.
template <class T>
struct Symbol : Term {
    static constexpr bool kWide = sizeof(T) == sizeof(u64);
    static constexpr bool kSigned = std::is_signed_v<T>;
    using Amount = Symbol<u32>;

    Symbol(T constant = T{})
        : Term{Value::of(kWide ? static_cast<u64>(constant) : static_cast<u32>(constant))} {}
    explicit Symbol(const Term& term) : Term(term) {}

    [[nodiscard]] T constant() const { return static_cast<T>(value.constant); }

    // Gives `fold` of two constants, and otherwise what `make` adds to the graph.
    template <class U>
    auto with(const Symbol<U>& other, auto fold, auto make) const {
        using Result = Symbol<decltype(fold(T{}, U{}))>;
        Graph* const either = graph_with(other);
        const Value result = value.is_constant() && other.value.is_constant()
                                 ? Result(fold(constant(), other.constant())).value
                                 : make(*either);
        return Result(Term{result, either, sources | other.sources});
    }
    template <class U>
    Symbol binary(Does does, const Symbol<U>& other, auto fold) const {
        return with(
            other, [&](T x, U y) { return static_cast<T>(fold(x, y)); },
            [&](Graph& to) { return to.binary(does, kWide, value, other.value); });
    }
    Symbol<bool> test(Condition condition, const Symbol& other, auto fold) const {
        return with(other, fold,
                    [&](Graph& to) { return to.test(condition, kWide, value, other.value); });
    }
    auto unary(auto fold, auto make) const {
        return with(*this, [&](T x, T /*again*/) { return fold(x); }, make);
    }

    friend Symbol operator+(Symbol a, Symbol b) { return a.binary(Does::Add, b, std::plus()); }
    friend Symbol operator-(Symbol a, Symbol b) {
        return a.binary(Does::Subtract, b, std::minus());
    }
    friend Symbol operator*(Symbol a, Symbol b) {
        return a.binary(Does::Multiply, b, std::multiplies());
    }
    friend Symbol operator&(Symbol a, Symbol b) { return a.binary(Does::And, b, std::bit_and()); }
    friend Symbol operator|(Symbol a, Symbol b) { return a.binary(Does::Or, b, std::bit_or()); }
    friend Symbol operator^(Symbol a, Symbol b) { return a.binary(Does::Xor, b, std::bit_xor()); }
    friend Symbol operator~(Symbol a) { return a ^ ~T{}; }
    Symbol operator<<(Amount by) const {
        return binary(Does::ShiftLeft, by, [](T x, u32 y) { return x << y; });
    }
    Symbol operator>>(Amount by) const {
        return binary(kSigned ? Does::ShiftSigned : Does::ShiftRight, by,
                      [](T x, u32 y) { return x >> y; });
    }

    Symbol<bool> operator==(Symbol b) const { return test(Condition::Equal, b, std::equal_to()); }
    Symbol<bool> operator!=(Symbol b) const {
        return test(Condition::Unequal, b, std::not_equal_to());
    }
    Symbol<bool> operator<(Symbol b) const {
        return test(kSigned ? Condition::Less : Condition::Below, b, std::less());
    }
    Symbol<bool> operator>(Symbol b) const {
        return test(kSigned ? Condition::Greater : Condition::Above, b, std::greater());
    }
    Symbol<bool> operator>=(Symbol b) const {
        return test(kSigned ? Condition::NotLess : Condition::NotBelow, b, std::greater_equal());
    }
    Symbol<bool> operator!() const
        requires std::same_as<T, bool>
    {
        return *this != true;
    }
};
using Word = Symbol<u32>;

template <class T, class From>
auto as(Symbol<From> x) {
    static_assert(!std::same_as<T, bool>, "compare it with 0");
    constexpr u32 kBits = 8 * sizeof(T);
    const auto convert = [&](Graph& graph) {
        const Value low = x.kWide && kBits < 64 ? graph.truncate(x.value) : x.value;
        if (kBits < 32 ? std::is_signed_v<T> : kBits == 64 && x.kSigned && !x.kWide) {
            return graph.add({.does = Does::SignExtend,
                              .wide = kBits == 64,
                              .a = low,
                              .detail = std::min(kBits, 32U)});
        }
        return kBits < 32 ? graph.binary(Does::And, false, low, Value::of(static_cast<T>(~u64{0})))
                          : low;
    };
    return x.unary([](From constant) { return pkbench::as<T>(constant); }, convert);
}

template <class T>
Symbol<T> pick(Symbol<bool> condition, Symbol<T> if_true, Symbol<T> if_false) {
    Symbol<T> result = condition.constant() ? if_true : if_false;
    if (!condition.value.is_constant() && if_true.value != if_false.value) {
        Graph& graph = *(result.graph = condition.graph);
        result.value = graph.add(graph.when(
            condition.value, {.does = Does::Pick, .c = if_true.value, .d = if_false.value}));
    }
    result.sources = condition.sources | if_true.sources | if_false.sources;
    return result;
}

inline Word at_most(Word x, u32 limit) { return pick<u32>(x < limit, x, limit); }
inline Word rotate_right(Word x, Word amount) {
    return x.binary(Does::Rotate, amount, pkbench::rotate_right);
}
inline Word leading_zeros(Word x) {
    return x.unary(pkbench::leading_zeros, [&](Graph& graph) {
        return graph.add({.does = Does::LeadingZeros, .a = x.value});
    });
}
inline Word swap_bytes(Word x) {
    return x.unary(pkbench::swap_bytes, [&](Graph& graph) {
        return graph.add({.does = Does::SwapBytes, .a = x.value});
    });
}
inline Symbol<bool> sum_overflows(Word x, Word y) {
    return x.test(Condition::SumOverflows, y, pkbench::sum_overflows);
}
inline Symbol<bool> difference_overflows(Word x, Word y) {
    return x.test(Condition::DifferenceOverflows, y, pkbench::difference_overflows);
}

} // namespace pkbench::host_code
