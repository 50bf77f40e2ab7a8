// One timeline for each different processor among some machines.
#pragma once

#include "fast/memo/timeline.hpp"

namespace pkbench::timing {

class Timelines final : public Observer {
public:
    Timelines(std::span<const Settings* const> machines, u64 window_bytes, bool is_profiled = false)
        : window_bytes_(window_bytes), is_profiled_(is_profiled) {
        for (const Settings* machine : machines) {
            if (has_level1(*machine)) {
                line_bytes_ = std::min(line_bytes_, machine->number("icache.line_bytes"));
            }
        }
    }

    const Timeline& of(const Settings& machine) {
        auto processor = std::make_unique<Processor>(machine, line_bytes_, window_bytes_);
        std::unique_ptr<Timeline>& line = timelines_[processor->key()];
        if (!line && wants_plain(machine)) {
            line = std::make_unique<PlainTimeline>(machine, std::move(processor), is_profiled_);
        } else if (!line) {
            line = std::make_unique<MemoisedTimeline>(machine, std::move(processor), is_profiled_);
        }
        return *line;
    }

    void observe(const Batch& batch, bool measured) override {
        for (const auto& [key, timeline] : timelines_) {
            timeline->observe(batch, measured);
        }
    }
    void forget_code() override {
        for (const auto& [key, timeline] : timelines_) {
            timeline->forget_code();
        }
    }
    [[nodiscard]] bool needs_operands(const Operation& op) const override {
        return std::ranges::any_of(
            timelines_, [&](const auto& each) { return each.second->needs_operands(op); });
    }

private:
    u64 window_bytes_;
    bool is_profiled_;
    u32 line_bytes_ = ~0U; // the shortest, within which fetches can be merged
    std::map<std::string, std::unique_ptr<Timeline>> timelines_;
};

} // namespace pkbench::timing
