#include "observers/profiler/xscale.hpp"

namespace pkbench::profile {
namespace {

using timing::Request;
using timing::Side;

// In the order of MissKind, and of Area.
constexpr std::array kFetchKinds{&Cost::icache_compulsory, &Cost::icache_capacity,
                                 &Cost::icache_conflict};
constexpr std::array kDataKinds{&Cost::dcache_compulsory, &Cost::dcache_capacity,
                                &Cost::dcache_conflict};
constexpr std::array kDataAreas{&Cost::dcache_stack, &Cost::dcache_heap, &Cost::dcache_static,
                                &Cost::dcache_constants};

MissKinds kinds_for(const timing::Level1& cache, u64 window_bytes) {
    return {cache.stream(), static_cast<u32>(cache.slots()), window_bytes};
}

} // namespace

XScaleProfiler::XScaleProfiler(const Settings& machine, const Areas& areas, u64 window_bytes)
    : areas_(areas), tlb_miss_cycles_(machine.number("tlb.miss_cycles")),
      timeline_(timing::CoreConfig(machine), machine.number("icache.line_bytes"), window_bytes),
      itlb_(timing::TlbConfig(machine), window_bytes),
      dtlb_(timing::TlbConfig(machine), window_bytes), system_(window_bytes),
      memory_(system_.add(machine, timeline_)), bus_(timing::BusConfig(machine), memory_.slots()),
      fetch_kinds_(kinds_for(memory_.icache, window_bytes)),
      data_kinds_(kinds_for(memory_.dcache, window_bytes)) {}

void XScaleProfiler::observe(const Batch& batch, bool measured) {
    attribution_.advance(batch, measured);
    timeline_.advance(batch, measured);
    system_.advance(batch, measured);
    const Interval lru{fetch_kinds_.advance(), data_kinds_.advance()};
    const std::span<const u32> itlb_misses = itlb_.run(timeline_.fetches());
    const std::span<const u32> dtlb_misses = dtlb_.run(batch.data);
    if (!measured) {
        return;
    }
    profile_.fully_associative_lru.icache_misses += lru.icache_misses;
    profile_.fully_associative_lru.dcache_misses += lru.dcache_misses;
    charge_pipeline(batch);
    charge_caches(batch);
    charge_tlb(batch, Side::Fetch, itlb_misses);
    charge_tlb(batch, Side::Data, dtlb_misses);
    add_footprint(batch);
    const auto account_of = [&](const Request& request, Side side) {
        return Account{owner_of(batch, request.side, request.place),
                       side == Side::Fetch ? &Cost::stall_icache : &Cost::stall_dcache};
    };
    for (const timing::Transfer& transfer : memory_.next.transfers()) {
        bus_.take(transfer, account_of);
    }
    bus_.end_batch(timeline_.batch_cycles());
}

void XScaleProfiler::forget_code() {
    timeline_.forget_code();
    attribution_.forget_code();
}

Profile XScaleProfiler::finish() {
    attribution_.finish();
    history_.write(profile_, attribution_.instructions());
    return std::move(profile_);
}

void XScaleProfiler::charge_pipeline(const Batch& batch) {
    u32 fetches = 0;
    for (u32 visit = 0; visit < batch.visits.size(); ++visit) {
        const timing::Step& step = timeline_.step(visit);
        for (u32 index = 0; index < step.instructions; ++index) {
            const Owner owner = attribution_.owner(visit, index);
            owner.add(&Cost::stall_core, step.timings[index].stall_core);
            owner.add(&Cost::stall_branch, step.timings[index].stall_branch);
        }
        if (step.mispredicted && step.block->back().branches()) {
            attribution_.owner(visit, step.instructions - 1).add(&Cost::mispredicts);
        }
        first_fetches_[visit] = std::exchange(fetches, fetches + step.touch_count);
    }
}

void XScaleProfiler::charge_caches(const Batch& batch) {
    for (const Request& request : memory_.icache.requests()) {
        if (request.is_miss()) {
            const Owner owner = owner_of(batch, Side::Fetch, request.place);
            owner.add(&Cost::icache_misses);
            owner.add(kFetchKinds[static_cast<u8>(fetch_kinds_.at(request.place))]);
            ++history_.at(owner.number).icache_misses;
        }
    }
    for (const Request& request : memory_.dcache.requests()) {
        const Owner owner = owner_of(batch, Side::Data, request.place);
        if (request.is_miss()) {
            owner.add(&Cost::dcache_misses);
            owner.add(kDataKinds[static_cast<u8>(data_kinds_.at(request.place))]);
            owner.add(kDataAreas[area_of(batch.data[request.place])]);
            ++history_.at(owner.number).dcache_misses;
        } else if (request.kind == Request::Kind::WriteBack) {
            owner.add(&Cost::writebacks);
        }
    }
}

void XScaleProfiler::charge_tlb(const Batch& batch, Side side, std::span<const u32> missed) {
    for (const u32 place : missed) {
        const Owner owner = owner_of(batch, side, place);
        owner.add(&Cost::tlb_misses);
        owner.add(&Cost::stall_tlb, tlb_miss_cycles_);
    }
}

void XScaleProfiler::add_footprint(const Batch& batch) {
    for (const Access fetch : timeline_.fetches()) {
        profile_.code_lines += fetch_kinds_.add_to_footprint(fetch) ? 1 : 0;
    }
    for (const Access access : batch.data) {
        if (data_kinds_.add_to_footprint(access)) {
            ++profile_.data_lines[area_of(access)];
        }
    }
}

Owner XScaleProfiler::owner_of(const Batch& batch, Side side, timing::Place place) const {
    if (place >= timing::kBranch) {
        const u32 visit = place - timing::kBranch;
        return attribution_.owner(visit, batch.exit_of(visit).instructions - 1);
    }
    if (side == Side::Data) {
        return attribution_.owner(batch.data[place].visit(), batch.data[place].index());
    }
    const auto firsts = std::span(first_fetches_).first(batch.visits.size());
    const auto visit =
        static_cast<u32>(std::ranges::upper_bound(firsts, place) - firsts.begin() - 1);
    return attribution_.owner(visit, timeline_.step(visit).sources[place - firsts[visit]].owner);
}

} // namespace pkbench::profile
