#include "observers/profiler/profiler.hpp"

namespace pkbench::profile {
namespace {

// In the order of MissKind, and of Area.
constexpr std::array kFetchKinds{&Cost::icache_compulsory, &Cost::icache_capacity,
                                 &Cost::icache_conflict};
constexpr std::array kDataKinds{&Cost::dcache_compulsory, &Cost::dcache_capacity,
                                &Cost::dcache_conflict};
constexpr std::array kDataAreas{&Cost::dcache_stack, &Cost::dcache_heap, &Cost::dcache_static,
                                &Cost::dcache_constants};

} // namespace

Profiler::Profiler(const timing::MachineConfig& machine, const Areas& areas, u64 window_bytes)
    : areas_(areas), tlb_miss_cycles_(machine.core.tlb_miss_cycles),
      timeline_(machine.core, machine.style.line_bytes, window_bytes),
      itlb_(machine.core, window_bytes), dtlb_(machine.core, window_bytes),
      icache_(machine.style, machine.icache, timing::Traffic::Reads, window_bytes),
      dcache_(machine.style, machine.dcache, timing::Traffic::ReadsAndWrites, window_bytes),
      bus_(machine.miss_penalty_cycles) {}

void Profiler::advance(const Batch& batch, bool measured) {
    meet(batch);
    timeline_.advance(batch);
    icache_.run(timeline_.fetches());
    dcache_.run(batch.data);
    const std::span<const u32> itlb_misses = itlb_.run(timeline_.fetches(), icache_.bank());
    const std::span<const u32> dtlb_misses = dtlb_.run(batch.data, dcache_.bank());
    if (measured) {
        charge_pipeline(batch);
        charge_fetches(batch, itlb_misses);
        charge_data(batch, dtlb_misses);
        bus_.advance(fetch_misses_, data_misses_, timeline_.now());
    }
}

void Profiler::forget_code() {
    timeline_.forget_code();
    costs_.clear();
}

Profile Profiler::finish() {
    history_.write(profile_, instructions_);
    return std::move(profile_);
}

void Profiler::meet(const Batch& batch) {
    costs_.resize(batch.exits.size());
    for (const Visit visit : batch.visits) {
        const Exit& exit = batch.exits[visit.exit];
        std::vector<Cost*>& costs = costs_[visit.exit];
        const bool is_new = costs.empty();
        if (is_new) {
            for (const arm::Instruction& in : *exit.block) {
                Site& site = profile_.sites[in.address];
                site.bytes = in.size;
                costs.push_back(&site.cost);
            }
        }
        if ((is_new || exit.flow == Flow::Indirect) && exit.taken && exit.block->back().link) {
            profile_.call_targets.insert(visit.target & ~1U);
        }
    }
}

void Profiler::charge_pipeline(const Batch& batch) {
    Start next{0, instructions_};
    for (u32 visit = 0; visit < batch.visits.size(); ++visit) {
        const timing::Step& step = timeline_.step(visit);
        const u32 exit = batch.visits[visit].exit;
        const timing::InstructionTiming* timing = step.timings.data();
        for (Cost* cost : costs_[exit]) {
            ++cost->instructions;
            cost->stall_core += timing->stall_core;
            cost->stall_branch += timing->stall_branch;
            ++timing;
        }
        if (step.mispredicted && batch.exits[exit].flow != Flow::Sequential) {
            ++costs_[exit].back()->mispredicts;
        }
        starts_[visit] = next;
        next = {next.fetch + step.touch_count, next.instruction + step.instructions};
    }
    starts_[batch.visits.size()] = next;
    instructions_ = next.instruction;
}

void Profiler::charge_fetches(const Batch& batch, std::span<const u32> tlb_misses) {
    const std::span<const Access> fetches = timeline_.fetches();
    fetch_misses_.clear();
    for (u32 visit = 0; const ClassifiedMiss& miss : icache_.misses()) {
        const auto [cost, number] = owner_of_fetch(batch, miss.access, visit);
        ++cost.icache_misses;
        ++(cost.*kFetchKinds[static_cast<u8>(miss.kind)]);
        ++history_.at(number).icache_misses;
        fetch_misses_.push_back({timeline_.time_of_fetch(fetches[miss.access]), &cost, false});
    }
    for (u32 visit = 0; const u32 place : tlb_misses) {
        charge_tlb_miss(owner_of_fetch(batch, place, visit).cost);
    }
    for (const Access fetch : fetches) {
        if (icache_.add_to_footprint(fetch)) {
            ++profile_.code_lines;
        }
    }
    profile_.fully_associative_lru.icache_misses += icache_.reference_misses();
}

void Profiler::charge_data(const Batch& batch, std::span<const u32> tlb_misses) {
    const auto area_of = [&](Access access) {
        return static_cast<u8>(areas_.of(Memory::address(access.offset)));
    };
    data_misses_.clear();
    for (const ClassifiedMiss& miss : dcache_.misses()) {
        const Access access = batch.data[miss.access];
        const auto [cost, number] = owner(batch, access.visit(), access.index());
        ++cost.dcache_misses;
        ++(cost.*kDataKinds[static_cast<u8>(miss.kind)]);
        ++(cost.*kDataAreas[area_of(access)]);
        cost.writebacks += miss.wrote_back ? 1 : 0;
        ++history_.at(number).dcache_misses;
        data_misses_.push_back({timeline_.time_of_data(access), &cost, miss.wrote_back});
    }
    for (const u32 place : tlb_misses) {
        charge_tlb_miss(owner(batch, batch.data[place].visit(), batch.data[place].index()).cost);
    }
    for (const Access access : batch.data) {
        if (dcache_.add_to_footprint(access)) {
            ++profile_.data_lines[area_of(access)];
        }
    }
    profile_.fully_associative_lru.dcache_misses += dcache_.reference_misses();
}

void Profiler::charge_tlb_miss(Cost& cost) const {
    ++cost.tlb_misses;
    cost.stall_tlb += tlb_miss_cycles_;
}

Profiler::Owner Profiler::owner(const Batch& batch, u32 visit, u32 index) const {
    return {*costs_[batch.visits[visit].exit][index], starts_[visit].instruction + index};
}

// Searches from `visit`, and leaves it at the fetch's own.
Profiler::Owner Profiler::owner_of_fetch(const Batch& batch, u32 place, u32& visit) const {
    while (starts_[visit + 1].fetch <= place) {
        ++visit;
    }
    return owner(batch, visit, timeline_.step(visit).touch_owners[place - starts_[visit].fetch]);
}

} // namespace pkbench::profile
