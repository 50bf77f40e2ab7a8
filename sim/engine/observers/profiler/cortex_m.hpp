// Charges a Cortex-M's stalls and flash reads to instructions. It runs the plain model on every
// block, so its totals are also a check on the timer's memo.
#pragma once

#include "core/cortex_m/group.hpp"
#include "observers/profiler/attribution.hpp"
#include "observers/profiler/history.hpp"

namespace pkbench::profile {

class CortexMProfiler final : public Profiler {
public:
    explicit CortexMProfiler(const Settings& machine) : group_(std::array{&machine}) {}

    void observe(const Batch& batch, bool measured) override;
    void forget_code() override;
    Profile finish() override;

private:
    void charge(const Owner& owner, const timing::cortex_m::Stalls<i32>& stalls);

    Profile profile_;
    Attribution attribution_{profile_};
    History history_;
    timing::cortex_m::Events events_;
    timing::cortex_m::Group group_;
    timing::cortex_m::Pipeline pipeline_;
    std::optional<Owner> last_; // the instruction before, if that was measured
};

} // namespace pkbench::profile
