// Times any number of Cortex-M machines in one execution.
#pragma once

#include "core/cortex_m/memo.hpp"
#include "core/mix.hpp"

namespace pkbench::timing {

class CortexMTimer final : public Timer {
public:
    explicit CortexMTimer(std::span<const Settings* const> machines);

    [[nodiscard]] bool needs_operands(const Operation& op) const override;
    void observe(const Batch& batch, bool measured) override;
    void forget_code() override;
    [[nodiscard]] std::vector<Counts> counts() const override;

private:
    struct Counted {
        const Block* block;
        u64 runs = 0;
    };

    [[nodiscard]] Mix mix() const;

    cortex_m::Model model_; // they run one binary, so they have one core
    cortex_m::Events events_;
    std::deque<cortex_m::Memo> memos_;
    std::vector<std::size_t> order_; // the machines' places, as the memos hold them
    std::vector<Counted> exits_;
    Mix mix_; // apart from the runs of `exits_`
};

} // namespace pkbench::timing
