// The parts of a Cortex-M's address space that are not memory. Peripherals and the core's own
// registers read as 0 and ignore writes. The bit-band alias of RAM reads and writes single bits.
#pragma once

#include "exec/instruction_set.hpp"

namespace pkbench::arm {

class Devices {
public:
    static constexpr u32 kCycleCounter = 0xe0001004; // DWT_CYCCNT

    static constexpr u32 kAlias = 0x22000000; // no device lies below it

    // Each word of the alias stands for one bit: this gives its byte, and its place there.
    static std::optional<std::pair<u32, u32>> aliased_bit(u32 address);

    // If the access is a device's, makes the stand-in ready for it and returns true.
    bool begin(Memory& memory, u32 address, u32 bytes, bool store);
    // After an access for which `begin` gave true.
    void finish(Memory& memory);

private:
    u32 stored_alias_ = 0; // a store to the bit-band alias that has yet to be finished
    u32 stored_bytes_ = 0;
};

} // namespace pkbench::arm
