#include "core/cortex_m/prefetch.hpp"

namespace pkbench::timing::cortex_m {

void Prefetch::arrive_at(u32 address) {
    if (redirected()) {
        head_ = address;
        next_ = address & ~3U;
    }
}

void Prefetch::fetch_next(Ports& ports) {
    const Reply reply = ports.fetch({next_, next_offer()});
    last_taken_ = reply.granted;
    arrivals_[slot(next_)] = reply.done + 1;
    next_ += 4;
}

Cycle Prefetch::wait_for(Ports& ports, u32 end) {
    while (next_ < end) {
        fetch_next(ports);
    }
    return arrivals_[slot(end - 1)];
}

void Prefetch::run_until(Ports& ports, Cycle cycle) {
    while (!redirected() && has_room() && next_offer() < cycle) {
        fetch_next(ports);
    }
}

void Prefetch::release(Ports& ports, u32 address, Cycle cycle) {
    if (redirected()) {
        return;
    }
    run_until(ports, cycle);
    if (!has_room()) {
        earliest_ = std::max(earliest_, cycle);
    }
    head_ = address;
}

void Prefetch::speculate(Ports& ports, u32 target, Fetch::Path path, Cycle cycle) {
    if (can_offer(cycle)) {
        last_taken_ = ports.fetch({target & ~3U, cycle, 4, path}).granted;
    } else {
        earliest_ = std::max(earliest_, cycle + 1);
    }
}

Reply Prefetch::data(Ports& ports, const Datum& datum, Cycle at) {
    const Reply reply = ports.data(datum, at);
    // Data wins the bus, and no fetch is offered while it waits for it.
    if (reply.bus == ports.bus_of_fetch(next_)) {
        last_taken_ = std::max(last_taken_, reply.granted);
    }
    return reply;
}

void Prefetch::move_origin(Cycle origin) {
    timing::move_origin(earliest_, origin);
    timing::move_origin(last_taken_, origin);
    for (Cycle& arrival : arrivals_) {
        timing::move_origin(arrival, origin);
    }
    if (redirected()) {
        arrivals_.fill(kLongAgo);
    }
}

} // namespace pkbench::timing::cortex_m
