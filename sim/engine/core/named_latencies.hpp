// The latencies of the operations that extensions and plug-ins add. No RTL gives them, so each is
// the machine key NAME.cycles.
#pragma once

#include "core/core.hpp"

namespace pkbench::timing {

class NamedLatencies {
public:
    explicit NamedLatencies(const Settings& machine) {
        for (const std::string& name : class_names) {
            const u32 cycles = machine.number_or(name + ".cycles", 1);
            const u32 interval = machine.number_or(name + ".interval", 0);
            cycles_.push_back(cycles);
            intervals_.push_back(interval != 0 ? interval : cycles);
        }
    }

    // How long any operation executes for.
    [[nodiscard]] Cycle of(const Step& step) const {
        return step.op->kind < Class::FirstNamed ? static_cast<Cycle>(step.cycles)
                                                 : latency(step.op->kind);
    }
    // These two take a named class. The interval is from one's issue to the next's, on a core that
    // does not stop for them.
    [[nodiscard]] Cycle latency(Class named) const {
        return static_cast<Cycle>(cycles_.at(place(named)));
    }
    [[nodiscard]] Cycle interval(Class named) const {
        return static_cast<Cycle>(intervals_.at(place(named)));
    }

private:
    static std::size_t place(Class named) {
        return static_cast<std::size_t>(named) - static_cast<std::size_t>(Class::FirstNamed);
    }

    std::vector<u32> cycles_; // in the order of `class_names`
    std::vector<u32> intervals_;
};

} // namespace pkbench::timing
