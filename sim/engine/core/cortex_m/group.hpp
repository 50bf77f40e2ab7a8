// Machines that are timed together, and the views of flash that they need.
#pragma once

#include <deque>

#include "core/cortex_m/machine.hpp"

namespace pkbench::timing::cortex_m {

class Group {
public:
    explicit Group(std::span<const Settings* const> machines);

    [[nodiscard]] std::span<Machine> machines() { return machines_; }

    // Calls `time(visit, events)` for each visit in turn. The last of the events is the exit.
    template <class Time>
    void advance(const Batch& batch, const Events::Found* found, Time&& time) {
        while (reaches_.size() < batch.exits.size()) {
            reaches_.push_back(Reach::of(batch.exits[reaches_.size()]));
        }
        for (u32 visit = 0; visit < batch.visits.size(); ++visit) {
            const u32 exit = batch.visits[visit].exit;
            Event* out = events_.data();
            for (FlashView* view : with_caches_) {
                out = view->fetch(exit, reaches_[exit], out);
            }
            for (; found->visit == visit; ++found) {
                *out++ = found->event;
                if (found->event.kind >= Event::Kind::Table) {
                    out = load(batch, *found, out);
                }
            }
            *out++ = {exit, Event::Kind::Exit};
            time(visit, std::span<const Event>(events_.data(), out));
        }
    }
    void forget_code();

private:
    Event* load(const Batch& batch, const Events::Found& found, Event* out);

    std::vector<Machine> machines_;
    std::deque<FlashView> views_;
    std::vector<FlashView*> with_caches_;
    std::vector<FlashView*> heeding_data_;
    std::vector<Reach> reaches_; // of each exit
    std::vector<Event> events_;  // of one visit
};

} // namespace pkbench::timing::cortex_m
