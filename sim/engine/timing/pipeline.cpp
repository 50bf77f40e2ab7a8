#include "timing/pipeline.hpp"

namespace pkbench::timing {
namespace {

u32 result_cycles(const arm::Instruction& in, const CoreConfig& config) {
    if (in.loads() > 0) {
        return config.load_use_cycles;
    }
    return in.multiplies() ? config.multiply_cycles : 1;
}

} // namespace

std::vector<InstructionTiming> time_block(const Exit& exit, Prediction prediction,
                                          PipelineState& state, const CoreConfig& config) {
    std::vector<InstructionTiming> timings;
    u32 now = 0;
    for (const arm::Instruction& in : *exit.block) {
        u32 issue = now;
        for (u32 reg = 0; reg < arm::kPc; ++reg) {
            issue = bit(in.reads(), reg) ? std::max(issue, state.ready[reg]) : issue;
        }
        const u32 last_cycle = issue + std::max({in.loads(), in.stores(), 1U}) - 1;
        for (u32 reg = 0; reg < arm::kPc; ++reg) {
            if (bit(in.writes(), reg)) {
                state.ready[reg] = last_cycle + result_cycles(in, config);
            }
        }
        timings.push_back({.issue = issue, .stall_core = last_cycle - now});
        now = last_cycle + 1;
    }
    if (prediction.redirect) {
        timings.back().stall_branch = config.mispredict_cycles;
        now += config.mispredict_cycles;
    }
    for (u32& ready : state.ready) {
        ready -= std::min(ready, now);
    }
    return timings;
}

} // namespace pkbench::timing
