// One Cortex-M machine, and what an instruction costs on it. docs/cortex-m.md has the rules.
#pragma once

#include "base/settings.hpp"
#include "core/cortex_m/flash.hpp"

namespace pkbench::timing::cortex_m {

enum class Model : u8 { M3, M4 };

struct Config {
    Model model = Model::M3;
    bool write_buffer = true;
    FlashConfig flash;

    static Config of(const Settings& machine) {
        return {machine.word("core.model") == "cortex-m3" ? Model::M3 : Model::M4,
                machine.word("core.write_buffer") == "on", FlashConfig::of(machine)};
    }
};

// ARMv7-M's code region. Everything above it answers without a wait state.
constexpr u32 kFlashEnd = 0x2000'0000;

// The cycles beyond one for each instruction, by cause, and the reads that reached the flash array.
template <class Count>
struct Stalls {
    Count core = 0; // -1 for an instruction that runs in another's cycle
    Count branch = 0;
    Count fetch = 0;
    Count data = 0;
    Count fetch_misses = 0;
    Count data_misses = 0;

    void add(const Stalls<i32>& other, Count times = 1) {
        core += other.core * times;
        branch += other.branch * times;
        fetch += other.fetch * times;
        data += other.data * times;
        fetch_misses += other.fetch_misses * times;
        data_misses += other.data_misses * times;
    }
};

} // namespace pkbench::timing::cortex_m
