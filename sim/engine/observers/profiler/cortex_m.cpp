#include "observers/profiler/cortex_m.hpp"

namespace pkbench::profile {

using timing::cortex_m::Event;

void CortexMProfiler::observe(const Batch& batch, bool measured) {
    attribution_.advance(batch, measured);
    group_.advance(batch, events_.find(batch), [&](u32 visit, std::span<const Event> events) {
        const auto stalls = group_.machines()[0].run(pipeline_, batch.exit_of(visit), events);
        for (u32 index = 0; measured && index < stalls.size(); ++index) {
            charge(attribution_.owner(visit, index), stalls[index]);
        }
    });
    if (!measured) {
        last_.reset();
    }
}

void CortexMProfiler::charge(const Owner& owner, const timing::cortex_m::Stalls<i32>& stalls) {
    // The target is what waits for a refill, but the branch is its cause.
    last_.value_or(owner).add(&Cost::stall_branch, static_cast<u64>(stalls.branch));
    last_ = owner;
    // This may wrap round below zero. The bindings read it as signed.
    owner.add(&Cost::stall_core, static_cast<u64>(stalls.core));
    owner.add(&Cost::stall_icache, static_cast<u64>(stalls.fetch));
    owner.add(&Cost::stall_dcache, static_cast<u64>(stalls.data));
    owner.add(&Cost::icache_misses, static_cast<u64>(stalls.fetch_misses));
    owner.add(&Cost::dcache_misses, static_cast<u64>(stalls.data_misses));
    Interval& interval = history_.at(owner.number);
    interval.icache_misses += static_cast<u64>(stalls.fetch_misses);
    interval.dcache_misses += static_cast<u64>(stalls.data_misses);
}

void CortexMProfiler::forget_code() {
    group_.forget_code();
    attribution_.forget_code();
}

Profile CortexMProfiler::finish() {
    attribution_.finish();
    history_.write(profile_, attribution_.instructions());
    return std::move(profile_);
}

} // namespace pkbench::profile
