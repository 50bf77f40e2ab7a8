// The prefetch unit, which keeps a queue of three words full, and shares the buses with data.
// It is worked out lazily: a fetch is placed on the bus only when something later depends on it.
#pragma once

#include <array>
#include <utility>

#include "core/cortex_m/buses.hpp"

namespace pkbench::timing::cortex_m {

constexpr u32 kQueueBytes = 12;

class Prefetch {
public:
    // `absent` has a bit for each line from the block's first on that the cache has to fill.
    void enter_block(const FlashConfig& config, u32 address, u64 absent);
    // Comes before each instruction. After a `redirect`, it tells where fetching went.
    void arrive_at(u32 address);

    // The first cycle in which the instruction that ends at `end` can be decoded.
    Cycle wait_for(const FlashConfig& config, u32 end);
    [[nodiscard]] bool arrives_before(u32 end, Cycle cycle) const {
        return next_ >= end && arrivals_[slot(end - 1)] < cycle;
    }
    // From `cycle` on, the queue has room in place of everything before `address`.
    void release(const FlashConfig& config, u32 address, Cycle cycle);

    // Makes the fetches that are offered to the bus before `cycle`.
    void run_until(const FlashConfig& config, Cycle cycle);
    // A fetch that the bus has not yet taken cannot be withdrawn, and so holds up any other.
    [[nodiscard]] bool can_offer(Cycle cycle) const { return last_taken_ < cycle; }
    // Fetches the target of a branch that turns out not to be taken.
    void speculate(const FlashConfig& config, u32 target, Cycle cycle);
    // Drops the queue. The next instruction's first word is asked for in `cycle`.
    void redirect(Cycle cycle) {
        earliest_ = cycle;
        next_ = head_ = kRedirected;
    }
    [[nodiscard]] bool redirected() const { return head_ == kRedirected; }

    // One transfer of data: in flash if there is a `read`.
    Transfer data(const FlashConfig& config, const FlashRead* read, Cycle at);

    [[nodiscard]] i32 take_misses() { return std::exchange(misses_, 0); }
    void move_origin(Cycle origin);

private:
    static constexpr u32 kRedirected = 1;
    static constexpr u32 slot(u32 address) { return address / 4 % 4; }

    [[nodiscard]] bool has_room() const { return next_ + 4 - head_ <= kQueueBytes; }
    [[nodiscard]] Cycle next_offer() const { return std::max(earliest_, last_taken_ + 1); }
    void fetch_next(const FlashConfig& config);

    u64 absent_ = 0;
    u32 first_line_ = 0; // that of bit 0 of `absent_`
    u32 head_ = kRedirected;
    u32 next_ = kRedirected;
    Cycle earliest_ = 0;
    Cycle last_taken_ = kLongAgo;
    std::array<Cycle, 4> arrivals_{};
    i32 misses_ = 0;
    Buses buses_;
};

} // namespace pkbench::timing::cortex_m
