// Times any number of XScale-like machines from one execution. Equal stages run once.
#pragma once

#include <variant>

#include "memory/banks/systems.hpp"
#include "memory/bus.hpp"
#include "memory/system.hpp"
#include "memory/tlb.hpp"
#include "observers/timer/timelines.hpp"

namespace pkbench::timing {

class XScaleTimer final : public Timer {
public:
    XScaleTimer(std::span<const Settings* const> machines, u64 window_bytes);

    void observe(const Batch& batch, bool measured) override;
    void end_region() override;
    void forget_code() override { timelines_.forget_code(); }
    [[nodiscard]] std::vector<Counts> counts() const override;

private:
    struct CountedTlb {
        const Timeline* timeline; // null for data
        Tlb tlb;
        u64 misses = 0;

        CountedTlb(const Timeline* line, const TlbConfig& config, u64 window_bytes)
            : timeline(line), tlb(config, window_bytes) {}
    };
    struct Account {
        u64* cycles;
        void add(u64 more) const { *cycles += more; }
    };
    // A machine on the plain model.
    struct Plain {
        const Timeline& timeline;
        Hierarchy hierarchy;
        Bus<Account> bus;
        std::array<u64, 2> stalls{}; // for each side

        Plain(const Timeline& line, const Hierarchy& stages, const BusConfig& config)
            : timeline(line), hierarchy(stages),
              bus(config, stages.icache, stages.dcache, stages.next) {}
    };
    struct Machine {
        const Timeline* timeline;
        const CountedTlb* itlb;
        const CountedTlb* dtlb;
        u32 tlb_miss_cycles;
        std::variant<std::size_t, const Plain*> memory; // the first is its number in `banked_`
    };

    const CountedTlb& tlb_for(const Settings& machine, const Timeline* timeline);

    u64 window_bytes_;
    Timelines timelines_;
    Shared<std::pair<const Timeline*, TlbConfig>, CountedTlb> tlbs_;
    BankedSystems banked_;
    MemorySystems systems_;
    Shared<std::pair<const NextLevel*, BusConfig>, Plain> plain_;
    std::vector<Machine> machines_;
};

} // namespace pkbench::timing
