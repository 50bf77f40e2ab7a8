// Times one machine again on the plain model, and charges each event to an instruction. It shares
// no state with the timer, so a run without it pays nothing.
#pragma once

#include "memory/bus.hpp"
#include "memory/system.hpp"
#include "memory/tlb.hpp"
#include "observers/profiler/areas.hpp"
#include "observers/profiler/attribution.hpp"
#include "observers/profiler/history.hpp"
#include "observers/profiler/miss_kinds.hpp"

namespace pkbench::profile {

class XScaleProfiler final : public Profiler {
public:
    XScaleProfiler(const Settings& machine, const Areas& areas, u64 window_bytes);

    void observe(const Batch& batch, bool measured) override;
    void end_region() override { bus_.drain(); }
    void forget_code() override;
    Profile finish() override;

private:
    struct Account {
        Owner owner;
        u64 Cost::* stall;
        void add(u64 cycles) const { owner.add(stall, cycles); }
    };

    void charge_pipeline(const Batch& batch);
    void charge_caches(const Batch& batch);
    void charge_tlb(const Batch& batch, timing::Side side, std::span<const u32> missed);
    void add_footprint(const Batch& batch);
    [[nodiscard]] Owner owner_of(const Batch& batch, timing::Side side, timing::Place place) const;
    [[nodiscard]] u8 area_of(Access access) const {
        return static_cast<u8>(areas_.of(window::address(access.offset)));
    }

    Areas areas_;
    u32 tlb_miss_cycles_;
    timing::Timeline timeline_;
    timing::Tlb itlb_;
    timing::Tlb dtlb_;
    timing::MemorySystems system_;
    timing::Hierarchy memory_;
    timing::Bus<Account> bus_;
    MissKinds fetch_kinds_;
    MissKinds data_kinds_;

    Profile profile_;
    Attribution attribution_{profile_};
    History history_;
    std::array<u32, kBatchVisits> first_fetches_{}; // of each visit of the last batch
};

} // namespace pkbench::profile
