// Times one machine again from the same batches, and charges each event to an instruction. It
// shares no state with the Timer, so a run without it pays nothing.
#pragma once

#include "memory/tlb.hpp"
#include "observers/profiler/areas.hpp"
#include "observers/profiler/bus_rule.hpp"
#include "observers/profiler/classified_cache.hpp"
#include "observers/profiler/history.hpp"

namespace pkbench::profile {

class Profiler {
public:
    Profiler(const timing::MachineConfig& machine, const Areas& areas, u64 window_bytes);

    // A batch that is not measured only warms the machine.
    void advance(const Batch& batch, bool measured);
    // Must come each time that measuring stops.
    void end_region() { bus_.drain(); }
    // Must come before the blocks that it has seen are destroyed.
    void forget_code();

    Profile finish();

private:
    // One run of one instruction.
    struct Owner {
        Cost& cost;
        u64 number; // how many were measured before it
    };
    // Where a visit begins.
    struct Start {
        u32 fetch;       // among the batch's fetches
        u64 instruction; // among all that were measured
    };

    void meet(const Batch& batch);
    void charge_pipeline(const Batch& batch);
    void charge_fetches(const Batch& batch, std::span<const u32> tlb_misses);
    void charge_data(const Batch& batch, std::span<const u32> tlb_misses);
    void charge_tlb_miss(Cost& cost) const;
    [[nodiscard]] Owner owner(const Batch& batch, u32 visit, u32 index) const;
    [[nodiscard]] Owner owner_of_fetch(const Batch& batch, u32 place, u32& visit) const;

    Areas areas_;
    u32 tlb_miss_cycles_;
    timing::Timeline timeline_;
    timing::Tlb itlb_;
    timing::Tlb dtlb_;
    ClassifiedCache icache_;
    ClassifiedCache dcache_;
    BusRule bus_;

    Profile profile_;
    History history_;
    u64 instructions_ = 0;
    std::vector<std::vector<Cost*>> costs_; // of each instruction in each exit's block

    // Of the last batch.
    std::array<Start, kBatchVisits + 1> starts_{};
    std::vector<Transfer> fetch_misses_;
    std::vector<Transfer> data_misses_;
};

} // namespace pkbench::profile
