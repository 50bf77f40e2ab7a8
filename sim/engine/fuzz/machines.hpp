// Random machines, within the bounds of pkbench.machine.
#pragma once

#include <map>
#include <variant>

#include "base/settings.hpp"
#include "fuzz/dice.hpp"

namespace pkbench::fuzz {

class Machine final : public Settings {
public:
    std::map<std::string, std::variant<u32, std::string, std::vector<u32>>> values;

    [[nodiscard]] bool has(const std::string& key) const override { return values.contains(key); }
    [[nodiscard]] u32 number(const std::string& key) const override {
        return std::get<u32>(values.at(key));
    }
    [[nodiscard]] std::vector<u32> numbers(const std::string& key) const override {
        return std::get<std::vector<u32>>(values.at(key));
    }
    [[nodiscard]] std::string word(const std::string& key) const override {
        return std::get<std::string>(values.at(key));
    }
};

// Neighbours share most of their stages. A scratchpad starts near one of `places`.
std::vector<Machine> random_machines(Dice& dice, const std::vector<u32>& places);
std::vector<Machine> random_cortex_m_machines(Dice& dice, const std::string& core);
// Each has L1s, or else a memory with wait states.
std::vector<Machine> random_small_machines(Dice& dice, const std::string& core,
                                           const std::vector<u32>& places);

} // namespace pkbench::fuzz
