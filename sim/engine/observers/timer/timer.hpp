// Times, from one execution, any number of machines that have the same core.
#pragma once

#include <memory>
#include <vector>

#include "memory/banks/bus.hpp"
#include "memory/tlb.hpp"

namespace pkbench::timing {

class Timer {
public:
    Timer(std::span<const MachineConfig> machines, u64 window_bytes);

    void advance(const Batch& batch);
    void forget_code() { timeline_.forget_code(); }

    [[nodiscard]] const Timeline& timeline() const { return timeline_; }
    // The counts so far, for each machine. Those of skipped instructions are not taken off.
    std::vector<Counters> read();

private:
    struct Bank {
        CacheStyle style;
        std::vector<Geometry> geometries;
        std::unique_ptr<CacheBank> caches;
        std::span<const Miss> misses; // in the last batch
    };
    struct Seat {
        std::size_t bank;
        u32 cache;
    };
    struct Link {
        std::size_t icaches;
        std::size_t dcaches;
        Bus bus;
    };
    struct Machine {
        Seat icache;
        Seat dcache;
        std::size_t link;
        u32 on_bus;
        u32 penalty;
    };

    static Seat seat(std::vector<Bank>& banks, const CacheStyle& style, Geometry geometry);
    std::size_t link(std::size_t icaches, std::size_t dcaches);

    Timeline timeline_;
    u32 tlb_miss_cycles_;
    Tlb itlb_;
    Tlb dtlb_;
    std::vector<Bank> ibanks_;
    std::vector<Bank> dbanks_;
    std::vector<Link> links_;
    std::vector<Machine> machines_;
};

} // namespace pkbench::timing
