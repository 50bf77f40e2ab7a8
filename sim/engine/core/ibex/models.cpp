// Ibex's `small` and `maxperf` configurations, as values of `core.model`.
#include "core/ibex/pipeline.hpp"
#include "core/leakage.hpp"

namespace pkbench::timing::ibex {
namespace {

// The states of ibex_multdiv_fast.sv: one to start, two for the operands' signs, one for each bit,
// one for the result's sign and one to finish. A divisor of 0 goes from the first to the last.
constexpr u32 kDivideCycles = 37;
constexpr u32 kDivideByZeroCycles = 2;

class Model final : public CoreModel, public leaks::Leakage {
public:
    Model(const char* name, const Config& config) noexcept
        : CoreModel(name), Leakage(name), config_(config) {}

    [[nodiscard]] std::unique_ptr<Core> make(const Settings& machine) const override {
        return std::make_unique<Pipeline>(config_, machine);
    }
    [[nodiscard]] bool overlaps_misses() const override { return true; }

    [[nodiscard]] bool depends_on_operands(const Operation& op) const override {
        return op.kind == Class::Divide;
    }
    [[nodiscard]] u32 cycles_with(const Operation& /*op*/, u32 /*n*/, u32 m) const override {
        return m == 0 ? kDivideByZeroCycles : kDivideCycles;
    }
    [[nodiscard]] bool latency_varies(const Operation& /*op*/, const Operands& x) const override {
        return x.m.least() == 0 && x.m.most() != 0;
    }
    [[nodiscard]] u32 usual_cycles(const Operation& op) const override {
        switch (op.kind) {
        case Class::Multiply: return config_.multiply_cycles;
        case Class::MultiplyLong: return config_.multiply_cycles + 1;
        case Class::Divide: return kDivideCycles;
        default: return 1;
        }
    }

private:
    Config config_;
};

const Model kSmall("ibex",
                   {.writeback_stage = false, .branch_target_alu = false, .multiply_cycles = 3});
const Model kMaxPerf("ibex-maxperf",
                     {.writeback_stage = true, .branch_target_alu = true, .multiply_cycles = 1});

} // namespace
} // namespace pkbench::timing::ibex
