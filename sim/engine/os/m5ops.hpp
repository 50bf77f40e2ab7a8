// gem5's pseudo-instructions, with which many benchmarks already mark their region of interest.
#pragma once

#include "exec/step.hpp"
#include "os/system.hpp"

namespace pkbench::os {

class M5Ops {
public:
    // Throws Failure for an operation that is not supported, or a dump with no reset before it.
    Marker call(System& system, u32 operation, std::span<u32> arguments);
    // gem5 dumps its statistics when the program ends.
    Marker end_program();
    void add_to(Output& output) const;

private:
    Marker reset(const Launch& launch);
    Marker dump();

    bool counting_ = false; // from a reset up to a dump
    u32 resets_ = 0;
    u32 toggles_ = 0;
    std::vector<u32> superseded_;
    std::vector<std::string> remarks_;
};

} // namespace pkbench::os
