// Registers that hold symbols. It records what meanings do to them, and which slots each op uses.
#pragma once

#include <span>

#include "fast/host_code/symbol.hpp"

namespace pkbench::host_code {

class Recorder {
public:
    struct State {
        std::array<Word, kRegisters> r;
        FlagsOf<Symbol> flags;

        Term& operator[](u32 slot);
    };

    // The counterpart of Numbers.
    struct Symbols {
        State& state;
        Recorder& recorder;

        [[nodiscard]] Word r(u32 index) const { return state.r[index]; }
        void set(u32 index, const Word& value) const { state.r[index] = value; }
        [[nodiscard]] FlagsOf<Symbol>& flags() const { return state.flags; }
        void preload(const Word& /*address*/) const {}
        template <class T>
        [[nodiscard]] Word load(Word address) const {
            return recorder.load(address, sizeof(T));
        }
        template <class T>
        void store(Word address, Word value) const {
            recorder.store(address, value, sizeof(T));
        }
    };

    Recorder(std::size_t ops, u32 stack_pointer);

    Symbols core() { return {state_, *this}; }
    Graph& graph() { return graph_; }

    // Comes before each op. What it does to the state is recorded by end_op().
    void begin_op(u32 op);
    void end_op(Symbol<bool> runs = true);
    // The op under way reads this, whether or not the graph does.
    Value use(const Term& term);
    // The op under way may go on at a later one, or use any slot.
    void may_skip_to(u32 op) { uses_[graph_.op].skips_to = op; }
    void may_use_anything() { uses_[graph_.op].reads = kEverything; }

    // Checks and traces a transfer, whose loads or stores come next.
    void admit(Word address, u32 bytes, bool stores, u32 tag);
    // Adds a SkipIf or a Join, across which only the slots carry values.
    void divide(const Node& node);

    // Leaves out the nodes whose results nothing can see.
    Plan finish();

    Symbol<bool> taken; // what the test of a conditional branch gave

private:
    static constexpr SlotSet kEverything = ~SlotSet{0};

    struct Uses {
        SlotSet reads = kEverything;
        SlotSet writes = 0;
        u32 skips_to = 0;
    };

    void forget_values();
    Value span_for(Value base, const Span& wanted);
    Word load(Word address, u32 bytes);
    void store(Word address, Word value, u32 bytes);
    [[nodiscard]] std::vector<SlotSet> live_before_ops() const;

    u32 stack_pointer_;
    Graph graph_;
    State state_;
    State before_;
    std::vector<Uses> uses_;
    std::vector<Value> admitted_; // since the last division
    Value span_;                  // of the transfer under way
};

} // namespace pkbench::host_code
