// The core's buses. A transfer has an address phase and then a data phase, and a bus takes the
// next address in the last cycle of the data phase before it.
#pragma once

#include "core/cortex_m/config.hpp"

namespace pkbench::timing::cortex_m {

struct Transfer {
    Cycle taken;      // the last cycle of the address phase
    Cycle last_cycle; // of the data phase
    bool missed;      // it went to the flash array
};

// Transfers are served in the order of the calls. `at` is when the address is first offered.
class Buses {
public:
    Transfer fetch(const FlashConfig& config, u32 address, bool cached, Cycle at) {
        if (address >= kFlashEnd) {
            // A fetch over the system bus passes through a register, which takes a cycle.
            return system(at + 1);
        }
        const FlashRead read{address >> config.row_shift, address >> config.line_shift, cached};
        const Cycle taken = std::max(at, code_free_);
        const Flash::Answer answer = flash_.fetch(config, read, taken);
        code_free_ = answer.last_cycle;
        return {taken, answer.last_cycle, answer.missed};
    }

    Transfer flash_data(const FlashConfig& config, FlashRead read, Cycle at) {
        const Cycle taken = config.separate_data_bus ? at : std::max(at, code_free_);
        const Flash::Answer answer = flash_.load(config, read, taken);
        if (!config.separate_data_bus) {
            code_free_ = answer.last_cycle;
        }
        return {taken, answer.last_cycle, answer.missed};
    }

    Transfer system(Cycle at) {
        const Cycle taken = std::max(at, system_free_);
        system_free_ = taken + 1;
        return {taken, system_free_, false};
    }

    void move_origin(Cycle origin) {
        flash_.move_origin(origin);
        timing::move_origin(code_free_, origin);
        timing::move_origin(system_free_, origin);
    }

private:
    Flash flash_;
    Cycle code_free_ = kLongAgo;
    Cycle system_free_ = kLongAgo;
};

} // namespace pkbench::timing::cortex_m
