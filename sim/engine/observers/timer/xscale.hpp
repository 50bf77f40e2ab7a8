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
    // The machines on the plain model that differ only in what their transfers cost.
    struct Plain {
        struct Timed {
            Bus<Total> bus;
            Totals stalls;
        };
        const Timeline& timeline;
        Hierarchy hierarchy;
        Shared<BusConfig, Timed> buses;

        Plain(const Timeline& line, const Hierarchy& stages) : timeline(line), hierarchy(stages) {}
        void advance();
    };
    using PlainMachine = std::pair<const Plain*, const Plain::Timed*>;
    struct Machine {
        const Timeline* timeline;
        const CountedTlb* itlb;
        const CountedTlb* dtlb;
        u32 tlb_miss_cycles;
        std::variant<std::size_t, PlainMachine> memory; // the first is its number in `banked_`
    };

    const CountedTlb& tlb_for(const Settings& machine, const Timeline* timeline);

    u64 window_bytes_;
    Timelines timelines_;
    Shared<std::pair<const Timeline*, TlbConfig>, CountedTlb> tlbs_;
    BankedSystems banked_;
    MemorySystems systems_;
    Shared<const NextLevel*, Plain> plain_;
    std::vector<Machine> machines_;
};

} // namespace pkbench::timing
