// The prefetch buffer. It has two places, each for a word that has been asked for and not yet used.
#pragma once

#include <array>

#include "trace/ports.hpp"

namespace pkbench::timing::cv32e40p {

// A request is made only once it is needed or its turn has come, so the ports see time in order.
class Prefetch {
public:
    // The cycle in which the oldest word arrives.
    Cycle head(Ports& ports) {
        if (requested_ == 0) {
            request(ports);
        }
        return times_[0];
    }

    // Whether it is there by this cycle, up to which the buffer has been run.
    [[nodiscard]] bool has_arrived(Cycle cycle) const {
        return requested_ != 0 && times_[0] <= cycle;
    }

    [[nodiscard]] bool is_full() const { return requested_ == times_.size(); }

    // The oldest word is used up in this cycle, so its place is free in the next.
    void pop(Cycle cycle) {
        times_ = {times_[1], cycle + 1};
        --requested_;
    }

    // Makes the requests that the port grants by this cycle.
    void run_until(Ports& ports, Cycle cycle) {
        while (requested_ < times_.size() && std::max(times_[requested_], answered_) <= cycle) {
            request(ports);
        }
    }

    // A request that was offered before this cycle cannot be withdrawn, and its word is dropped.
    void flush(Ports& ports, Cycle cycle) {
        while (requested_ < times_.size() && std::max(times_[requested_], granted_ + 1) < cycle) {
            request(ports);
        }
        times_ = {cycle, cycle};
        requested_ = 0;
        address_ = 0;
    }

    // Follows a flush, once the target is known. It may be said again after fetching has begun.
    void aim_at(u32 address) { address_ = (address & ~3U) + (4 * requested_); }

    void move_origin(Cycle origin) {
        for (Cycle* each : {&times_[0], &times_[1], &granted_, &answered_}) {
            *each = std::max(*each - origin, 0);
        }
    }

private:
    void request(Ports& ports) {
        Cycle& time = times_[requested_++];
        const Reply reply = ports.fetch({address_, std::max(time, answered_)});
        address_ += 4;
        granted_ = reply.granted;
        time = answered_ = reply.done;
    }

    // Oldest first: when the word arrives if it has been requested, or else when its place is free.
    std::array<Cycle, 2> times_{1, 1};
    u32 requested_ = 0;
    u32 address_ = 0;   // of the next request
    Cycle granted_ = 0; // this and the next are of the last request
    Cycle answered_ = 0;
};

} // namespace pkbench::timing::cv32e40p
