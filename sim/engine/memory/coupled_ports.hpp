// The way into the L1s for a core that runs on during a miss. What such a core fetches depends on
// what has missed, so each request is put to the caches as it is made, and answered with its true
// time. docs/memory.md gives the rules.
#pragma once

#include "base/window.hpp"
#include "memory/port_part.hpp"

namespace pkbench::timing {

// Numbers the transfers of a block in order. Of one instruction's, only two are told apart.
constexpr u32 transfer_number(u32 instruction, bool is_first) {
    return (2 * instruction) + (is_first ? 0 : 1);
}

// Gives the cycles by which the answer to a request, granted in the cycle `at`, is later than a
// hit.
class Delays {
public:
    virtual ~Delays() = default;
    virtual u32 of_fetch(u32 line, Cycle at) = 0;
    virtual u32 of_data(u32 transfer, Cycle at) = 0;
    virtual void move_origin(Cycle origin) = 0;
};

class CoupledPorts final : public PortPart {
public:
    // `behind` counts and lists the accesses. Each port has one request under way, unless the core
    // `takes_turns` and so sees to that itself. Less state then lets more timings be shared.
    CoupledPorts(const Settings& machine, Ports& behind, Ledger& ledger, Delays& delays,
                 u64 window_bytes, bool takes_turns)
        : behind_(behind), ledger_(ledger), delays_(delays),
          scratchpad_fetches_(ledger.counter("scratchpad_accesses")),
          scratchpad_(machine.numbers("scratchpad.ranges")),
          line_bytes_(machine.number("icache.line_bytes")), window_bytes_(window_bytes),
          takes_turns_(takes_turns) {}

    Reply fetch(const Fetch& fetch) override {
        const Cycle granted = std::max(fetch.at, state_.fetch_free);
        const u32 offset = window::offset(fetch.address);
        u32 delay = 0;
        if (in_scratchpad(fetch.address)) {
            ++scratchpad_fetches_;
        } else if (fetch.path != Fetch::Path::Unknown && offset < window_bytes_) {
            behind_.fetch(fetch);
            const u32 line = offset / line_bytes_;
            delay = std::exchange(state_.line, line) != line ? delays_.of_fetch(line, granted) : 0;
        }
        return {granted, answer(state_.fetch_free, granted, delay), 0};
    }
    Reply data(const Datum& datum, Cycle at) override {
        const Cycle granted = std::max(at, state_.data_free);
        const u32 instruction = ledger_.instruction;
        const bool is_first = std::exchange(last_instruction_, instruction) != instruction;
        behind_.data(datum, granted);
        const u32 delay = delays_.of_data(transfer_number(instruction, is_first), granted);
        return {granted, answer(state_.data_free, granted, delay), 1};
    }
    [[nodiscard]] u32 bus_of_fetch(u32 /*address*/) const override { return 0; }

    void begin_block(const Exit& /*exit*/, u64 /*absent*/) override { last_instruction_ = ~0U; }
    void move_origin(Cycle origin) override {
        timing::move_origin(state_.fetch_free, origin);
        timing::move_origin(state_.data_free, origin);
        delays_.move_origin(origin);
    }
    std::span<std::byte> state() override { return plain_bytes(state_); }

private:
    Cycle answer(Cycle& port_free, Cycle granted, u32 delay) const {
        const Cycle done = granted + 1 + static_cast<Cycle>(delay);
        port_free = takes_turns_ ? kLongAgo : done;
        return done;
    }
    [[nodiscard]] bool in_scratchpad(u32 address) const {
        for (std::size_t range = 0; range + 1 < scratchpad_.size(); range += 2) {
            if (address >= scratchpad_[range] && address < scratchpad_[range + 1]) {
                return true;
            }
        }
        return false;
    }

    Ports& behind_;
    const Ledger& ledger_;
    Delays& delays_;
    i32& scratchpad_fetches_;
    std::vector<u32> scratchpad_; // as in StreamConfig
    u32 line_bytes_;
    u64 window_bytes_;
    bool takes_turns_;
    u32 last_instruction_ = ~0U; // that moved data
    struct {
        Cycle fetch_free = kLongAgo; // a port grants a request as it answers the one before
        Cycle data_free = kLongAgo;
        u32 line = ~0U; // the last one fetched from, which the cache is not asked for again
    } state_;
};

} // namespace pkbench::timing
