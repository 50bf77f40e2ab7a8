// One machine, by dotted key. pkbench.machine declares the keys and has checked their values.
#pragma once

#include <string>
#include <vector>

#include "base/integers.hpp"

namespace pkbench {

// A part reads what it needs while it is being built, and keeps no reference to this.
class Settings {
public:
    virtual ~Settings() = default;
    [[nodiscard]] virtual bool has(const std::string& key) const = 0;
    [[nodiscard]] virtual u32 number(const std::string& key) const = 0;
    [[nodiscard]] virtual std::vector<u32> numbers(const std::string& key) const = 0;
    [[nodiscard]] virtual std::string word(const std::string& key) const = 0;
};

} // namespace pkbench
