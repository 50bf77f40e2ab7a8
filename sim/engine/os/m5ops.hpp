// gem5's pseudo-instructions, with which many benchmarks already mark their region of interest.
#pragma once

#include "isa/arm/cpu.hpp"
#include "os/system.hpp"

namespace pkbench::os {

// Some instructions that trap mark the region to measure.
enum class Marker : u8 { None, Start, Stop };

class M5Ops {
public:
    // In ARM state, and whatever its condition.
    static bool is_one(u32 encoding) { return (encoding & 0x0f00ffff) == 0x0e000110; }

    // Throws Failure for an operation that is not supported, or a dump with no reset before it.
    Marker call(System& system, u32 encoding, arm::Cpu& cpu);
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
