// The parts of a Cortex-M's address space that are not memory. Peripherals and the core's own
// registers read as 0 and ignore writes. The bit-band alias of RAM reads and writes single bits.
#pragma once

#include "exec/memory.hpp"

namespace pkbench::arm {

class Devices {
public:
    static constexpr u32 kCycleCounter = 0xe0001004; // DWT_CYCCNT

    // An instruction that reaches a device moves its bytes to or from this unmapped address.
    static constexpr u32 kStandIn = window::address(0);

    // If the access is a device's, makes the stand-in ready for it and returns true.
    bool begin(Memory& memory, u32 address, u32 bytes, bool store);
    // After any access that `begin` was asked about.
    void finish(Memory& memory);

private:
    u32 stored_alias_ = 0; // a store to the bit-band alias that has yet to be finished
    u32 stored_bytes_ = 0;
};

} // namespace pkbench::arm
