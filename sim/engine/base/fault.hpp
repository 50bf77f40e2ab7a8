// The one way in which a guest's run ends early.
#pragma once

#include <array>
#include <cstdio>
#include <stdexcept>
#include <string>

#include "base/integers.hpp"

namespace pkbench {

class Fault : public std::runtime_error {
public:
    Fault(const std::string& cause, u32 address) : std::runtime_error(cause), pc(address) {}

    u32 pc; // of the instruction at fault
};

inline std::string hex(u32 value) {
    std::array<char, 11> text{};
    (void)std::snprintf(text.data(), text.size(), "0x%08x", value);
    return text.data();
}

} // namespace pkbench
