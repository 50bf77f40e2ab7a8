// The plain model of one machine: it runs a block, with its events, through the pipeline.
#pragma once

#include "core/cortex_m/flash_view.hpp"
#include "core/cortex_m/pipeline.hpp"

namespace pkbench::timing::cortex_m {

class Machine {
public:
    static constexpr u32 kMaxTransfers = 32; // of one instruction

    // It heeds the events of the view with this number.
    Machine(const Settings& settings, u16 view);

    // Returns what each instruction cost, until the next call.
    std::span<const Stalls<i32>> run(Pipeline& pipeline, const Exit& exit,
                                     std::span<const Event> events);

private:
    void apply(const Event& event);

    Config config_;
    u16 view_;
    bool data_is_cached_;
    u64 absent_ = 0;
    std::array<Step, kMaxBlockInstructions> steps_;
    std::array<std::array<FlashRead, kMaxTransfers>, kMaxBlockInstructions> reads_{};
    std::array<Stalls<i32>, kMaxBlockInstructions> stalls_;
};

} // namespace pkbench::timing::cortex_m
