// What a block does, as a list of simple nodes. Each gives one value, or has one effect.
#pragma once

#include <array>
#include <vector>

#include "exec/cpu.hpp"

namespace pkbench::host_code {

// A node's result, or a constant. A word or a truth is held with zeros above it.
struct Value {
    static constexpr u32 kConstant = ~0U;

    u32 node = kConstant;
    u64 constant = 0;

    static constexpr Value of(u64 constant) { return {kConstant, constant}; }
    [[nodiscard]] bool is_constant() const { return node == kConstant; }
    bool operator==(const Value&) const = default;
};

// The parts of the guest's state: its registers, and then these.
enum Slot : u8 { kResultSlot = kRegisters, kCarrySlot, kOverflowSlot, kSlots };
using SlotSet = u64;
static_assert(kSlots <= 64);

// A comparison of `a` with `b`. Each odd-numbered one is the opposite of the one before it.
enum class Condition : u8 {
    Equal,
    Unequal,
    Below,
    NotBelow,
    Above,
    NotAbove,
    Less,
    NotLess,
    Greater,
    NotGreater,
    DifferenceOverflows,
    DifferenceFits,
    SumOverflows,
    SumFits,
};
constexpr Condition opposite(Condition x) { return static_cast<Condition>(static_cast<u8>(x) ^ 1); }

enum class Does : u8 {
    Get,      // slot `detail`
    LowestSp, // see Context
    Add,
    Subtract,
    Multiply,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    ShiftSigned,
    Rotate,
    SignExtend, // from `detail` bits
    Truncate,
    LeadingZeros,
    SwapBytes,
    Test, // 1 if the condition holds
    Pick, // c if the condition holds, or else d
    Load, // `detail` bytes, at `offset` in the span `a`

    // The rest have effects.
    Admit,   // leaves unless the span `detail`, whose base is `a`, may be used; gives its start
    Trace,   // a touch with the tag `detail`, at `offset` in the span `a`
    Store,   // as Load, of `b`
    Put,     // `a` in slot `detail`
    PutFlag, // the condition in slot `detail`
    NoteOperands, // `a` and `b`
    NoteSkip,     // if `a` is 1, what a guard does when it fails
    SkipIf,       // to the next Join
    Join,
    Leave, // the interpreter goes on, from `op`
    LeaveIf,
    Exit,
    ExitIf,
    Jump, // to `a`
};

struct Node {
    Does does;
    bool wide = false; // it works on doublewords
    Condition condition = Condition::Equal;
    Value a{};
    Value b{};
    Value c{};
    Value d{};
    u32 detail = 0;
    i32 offset = 0;

    u32 op = 0;     // which of the block's it is part of
    u32 traced = 0; // touches before it, since the last SkipIf or Join

    [[nodiscard]] std::array<Value, 4> inputs() const { return {a, b, c, d}; }
};

// Accesses at constant offsets from one base, which one check admits. It is shorter than a page.
struct Span {
    i32 low;  // the offset of its first byte
    i32 high; // and of its last
    i32 aligned_at;
    u32 alignment;
    u8 permissions;
};

// Its methods simplify what they are asked for, and so may add no node.
class Graph {
public:
    Value add(const Node& node);
    Value binary(Does does, bool wide, Value a, Value b);
    Value truncate(Value x);
    Value test(Condition condition, bool wide, Value a, Value b);
    // `node`, with the condition that `truth` holds.
    [[nodiscard]] Node when(Value truth, Node node) const;
    // A word as the sum of a constant and the rest, which is 0 if it is constant.
    [[nodiscard]] std::pair<Value, i32> split(Value word) const;

    // What is stamped on each new node.
    u32 op = 0;
    u32 traced = 0;

    std::vector<Node> nodes;
    std::vector<Span> spans;

private:
    [[nodiscard]] const Node* made_by(Value x, Does does) const;
    [[nodiscard]] bool is_word(Value x) const;
    [[nodiscard]] bool compares_difference(const Node& with_zero, const Node& pair) const;
};

// A block's graph, and the nodes that matter in the order in which to carry them out.
struct Plan {
    Graph graph;
    std::vector<u32> order;
};

} // namespace pkbench::host_code
