// The latencies of the operations that extensions and plug-ins add. No RTL gives them, so each is
// the machine key NAME.cycles.
#pragma once

#include "core/core.hpp"

namespace pkbench::timing {

class NamedLatencies {
public:
    explicit NamedLatencies(const Settings& machine) {
        for (const std::string& name : class_names) {
            cycles_.push_back(machine.number_or(name + ".cycles", 1));
        }
    }

    // How long any operation executes for.
    [[nodiscard]] Cycle of(const Step& step) const {
        const int named = static_cast<int>(step.op->kind) - static_cast<int>(Class::FirstNamed);
        return static_cast<Cycle>(named < 0 ? step.cycles : cycles_.at(named));
    }

private:
    std::vector<u32> cycles_; // in the order of `class_names`
};

} // namespace pkbench::timing
