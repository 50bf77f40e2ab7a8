// Ibex's prefetch buffer, after ibex_prefetch_buffer.sv and ibex_fetch_fifo.sv. It asks for the
// next word whenever fewer than three are held or on their way, and does not withdraw a request.
#pragma once

#include <array>

#include "trace/ports.hpp"

namespace pkbench::timing::ibex {

// It holds no address: the oldest word is the one in which the next instruction starts.
class PrefetchBuffer {
public:
    // Makes every fetch that is granted by `cycle`. The next instruction starts at `pc`.
    void run_until(Ports& ports, u32 pc, Cycle cycle) {
        while (words_ < kDepth && next_grant() <= cycle) {
            fetch(ports, pc);
        }
    }

    // The first cycle in which the whole instruction is there. A word can be used as it arrives.
    Cycle wait_for(Ports& ports, const Operation& op) {
        const u32 last = straddles(op) ? 1 : 0;
        while (words_ <= last) {
            fetch(ports, op.address);
        }
        return arrivals_[last];
    }

    // The instruction leaves for decode at the end of `cycle`, with a word if it reaches its end.
    void pop(Ports& ports, const Operation& op, Cycle cycle) {
        run_until(ports, op.address, cycle);
        if ((op.address % 4) + op.size >= 4) {
            asks_ = words_ == kDepth ? std::max(asks_, cycle + 1) : asks_;
            arrivals_ = {arrivals_[1], arrivals_[2], 0};
            --words_;
        }
    }

    // A branch in `cycle` empties the buffer. The target is asked for at once, unless an earlier
    // request is still waiting for its grant.
    void flush(Ports& ports, u32 pc, Cycle cycle) {
        run_until(ports, pc, cycle - 1);
        if (words_ < kDepth && asks_ < cycle) {
            fetch(ports, pc);
        }
        asks_ = std::max(asks_, cycle);
        arrivals_ = {};
        words_ = 0;
    }

    // Nothing that is yet to be done can happen before `origin`, so all earlier cycles are alike.
    void move_origin(Cycle origin) {
        for (Cycle* cycle : {&arrivals_[0], &arrivals_[1], &arrivals_[2], &asks_, &port_free_}) {
            *cycle = std::max(*cycle, origin) - origin;
        }
        std::fill(arrivals_.begin() + words_, arrivals_.end(), 0);
    }

    static bool straddles(const Operation& op) { return (op.address % 4) + op.size > 4; }

private:
    static constexpr u32 kDepth = 3;

    [[nodiscard]] Cycle next_grant() const { return std::max(asks_, port_free_); }

    void fetch(Ports& ports, u32 pc) {
        const Reply reply = ports.fetch({.address = (pc & ~3U) + (4 * words_), .at = next_grant()});
        arrivals_[words_++] = port_free_ = reply.done;
        asks_ = reply.granted + 1;
    }

    std::array<Cycle, kDepth> arrivals_{};
    u32 words_ = 0;       // that have been granted, and not yet used up
    Cycle asks_ = 1;      // when the next word is asked for, if there is room
    Cycle port_free_ = 0; // when the last one arrives
};

} // namespace pkbench::timing::ibex
