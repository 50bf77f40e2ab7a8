#include "core/cortex_m/prefetch.hpp"

namespace pkbench::timing::cortex_m {

void Prefetch::enter_block(const FlashConfig& config, u32 address, u64 absent) {
    const u32 line = address >> config.line_shift;
    if (line - first_line_ < 64) {
        // The block before found these lines absent, and they have not been fetched yet.
        absent |= absent_ >> (line - first_line_);
    }
    absent_ = absent;
    first_line_ = line;
}

void Prefetch::arrive_at(u32 address) {
    if (redirected()) {
        head_ = address;
        next_ = address & ~3U;
    }
}

void Prefetch::fetch_next(const FlashConfig& config) {
    const u32 line = (next_ >> config.line_shift) - first_line_;
    const u64 mask = line < 64 ? u64{1} << line : 0;
    const Transfer transfer = buses_.fetch(config, next_, (absent_ & mask) == 0, next_offer());
    absent_ &= ~mask;
    misses_ += transfer.missed ? 1 : 0;
    last_taken_ = transfer.taken;
    arrivals_[slot(next_)] = transfer.last_cycle + 1;
    next_ += 4;
}

Cycle Prefetch::wait_for(const FlashConfig& config, u32 end) {
    while (next_ < end) {
        fetch_next(config);
    }
    return arrivals_[slot(end - 1)];
}

void Prefetch::run_until(const FlashConfig& config, Cycle cycle) {
    while (!redirected() && has_room() && next_offer() < cycle) {
        fetch_next(config);
    }
}

void Prefetch::release(const FlashConfig& config, u32 address, Cycle cycle) {
    if (redirected()) {
        return;
    }
    run_until(config, cycle);
    if (!has_room()) {
        earliest_ = std::max(earliest_, cycle);
    }
    head_ = address;
}

void Prefetch::speculate(const FlashConfig& config, u32 target, Cycle cycle) {
    if (can_offer(cycle)) {
        const Transfer transfer = buses_.fetch(config, target & ~3U, true, cycle);
        misses_ += transfer.missed ? 1 : 0;
        last_taken_ = transfer.taken;
    } else {
        earliest_ = std::max(earliest_, cycle + 1);
    }
}

Transfer Prefetch::data(const FlashConfig& config, const FlashRead* read, Cycle at) {
    const bool in_flash = read != nullptr;
    const Transfer transfer = in_flash ? buses_.flash_data(config, *read, at) : buses_.system(at);
    // Data wins the bus, and no fetch is offered while it waits for it.
    if (in_flash ? next_ < kFlashEnd && !config.separate_data_bus : next_ >= kFlashEnd) {
        last_taken_ = std::max(last_taken_, transfer.taken);
    }
    return transfer;
}

void Prefetch::move_origin(Cycle origin) {
    buses_.move_origin(origin);
    timing::move_origin(earliest_, origin);
    timing::move_origin(last_taken_, origin);
    for (Cycle& arrival : arrivals_) {
        timing::move_origin(arrival, origin);
    }
    if (redirected()) {
        absent_ = 0;
        arrivals_.fill(kLongAgo);
    }
}

} // namespace pkbench::timing::cortex_m
