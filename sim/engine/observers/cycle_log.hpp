// Lists every instruction of a run with the cycles that it took, to set beside another's trace.
#pragma once

#include "observers/timelines.hpp"

namespace pkbench::timing {

// The stalls are the timeline's, so they lack the misses of a core that stands still during them.
class CycleLog final : public Observer {
public:
    struct Entry {
        u32 address;
        i32 cycles;
    };

    CycleLog(std::span<const Settings* const> machines, u64 window_bytes)
        : timelines_(machines, window_bytes, true), timeline_(timelines_.of(*machines[0])) {}

    void observe(const Batch& batch, bool measured) override {
        timelines_.observe(batch, measured);
        const std::span<const std::string> names = timeline_.cost_names();
        for (u32 visit = 0; visit < batch.visits.size(); ++visit) {
            const Costs<i32>* costs = timeline_.block(visit).costs;
            for (const Operation& op : *batch.exit_of(visit).block) {
                i32 cycles = 1;
                for (std::size_t index = 0; index < names.size(); ++index) {
                    cycles += names[index].starts_with("stall_") ? (*costs)[index] : 0;
                }
                entries.push_back({op.address, cycles});
                ++costs;
            }
        }
    }
    void forget_code() override { timelines_.forget_code(); }
    [[nodiscard]] bool needs_operands(const Operation& op) const override {
        return timelines_.needs_operands(op);
    }

    std::vector<Entry> entries;

private:
    Timelines timelines_;
    const Timeline& timeline_;
};

} // namespace pkbench::timing
