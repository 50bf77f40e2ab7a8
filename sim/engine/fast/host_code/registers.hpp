// Keeps the values of a plan in the host's registers. When they run out, the value that is wanted
// last goes to the stack, unless a slot of the guest's state still holds it.
#pragma once

#include <algorithm>
#include <optional>
#include <utility>

#include "fast/host_code/graph.hpp"

namespace pkbench::host_code {

// Where in memory a value is.
struct Home {
    bool on_stack; // or else in a slot
    u32 number;

    bool operator==(const Home&) const = default;
};

// `Mover` has fetch(register, home) and spill(home, register), which leave the host's flags alone.
template <class Mover, u32 count>
class Registers {
public:
    Registers(const Plan& plan, Mover& mover) : mover_(mover), places_(plan.graph.nodes.size()) {
        uses_.reserve(2 * plan.order.size());
        for (auto step = static_cast<u32>(plan.order.size()); step-- > 0;) {
            for (const Value input : plan.graph.nodes[plan.order[step]].inputs()) {
                if (!input.is_constant()) {
                    uses_.push_back({step, places_[input.node].next_use});
                    places_[input.node].next_use = static_cast<u32>(uses_.size() - 1);
                }
            }
        }
        holders_.fill(kNone);
        in_slots_.fill(kNone);
    }

    // Comes before each node. The registers that it is then given stay until finish().
    void begin(const Node& node) {
        for (const Value input : node.inputs()) {
            if (!input.is_constant()) {
                Place& place = places_[input.node];
                place.next_use = uses_[place.next_use].next;
                pinned_ |= place.reg != kNone ? 1U << place.reg : 0;
            }
        }
    }
    void finish() {
        for (u32& holder : holders_) {
            if (holder != kNone && is_dead(holder)) {
                places_[std::exchange(holder, kNone)].reg = kNone;
            }
        }
        pinned_ = 0;
    }

    [[nodiscard]] bool dies_here(Value x) const { return !x.is_constant() && is_dead(x.node); }

    u32 input(u32 node) {
        if (places_[node].reg == kNone) {
            mover_.fetch(output(node), places_[node].home.value_or(Home{}));
        }
        return places_[node].reg;
    }
    u32 output(u32 node) { return give(free_register(), node); }
    // The register of an input that dies here.
    u32 output_over(u32 node, u32 input_node) {
        const u32 reg = input(input_node);
        places_[input_node].reg = kNone;
        return give(reg, node);
    }

    // Must come before the slot is written.
    void overwrite(u32 slot) {
        const u32 node = std::exchange(in_slots_[slot], kNone);
        if (node != kNone && places_[node].home == Home{false, slot}) {
            if (!is_dead(node)) {
                input(node);
            }
            places_[node].home.reset();
        }
    }
    void is_in_slot(u32 node, u32 slot) {
        in_slots_[slot] = node;
        places_[node].home = places_[node].home.value_or(Home{false, slot});
    }

private:
    static constexpr u32 kNone = ~0U;

    struct Place {
        u32 reg = kNone;
        std::optional<Home> home;
        u32 next_use = kNone;
    };
    struct Use {
        u32 step;
        u32 next;
    };

    [[nodiscard]] bool is_dead(u32 node) const { return places_[node].next_use == kNone; }

    u32 give(u32 reg, u32 node) {
        holders_[reg] = node;
        pinned_ |= 1U << reg;
        return places_[node].reg = reg;
    }

    u32 free_register() {
        u32 best = 0;
        u32 latest = 0;
        for (u32 reg = 0; reg < count; ++reg) {
            if (holders_[reg] == kNone) {
                return reg;
            }
            if (!bit(pinned_, reg) && uses_[places_[holders_[reg]].next_use].step >= latest) {
                latest = uses_[places_[holders_[reg]].next_use].step;
                best = reg;
            }
        }
        Place& evicted = places_[holders_[best]];
        if (!evicted.home) {
            mover_.spill(evicted.home.emplace(Home{true, spills_++}), best);
        }
        evicted.reg = kNone;
        return best;
    }

    Mover& mover_;
    std::vector<Place> places_; // by node
    std::vector<Use> uses_;
    std::array<u32, count> holders_{};
    std::array<u32, kSlots> in_slots_{};
    u32 pinned_ = 0;
    u32 spills_ = 0;
};

} // namespace pkbench::host_code
