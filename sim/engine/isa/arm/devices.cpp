#include "isa/arm/devices.hpp"

#include <algorithm>

namespace pkbench::arm {
namespace {

constexpr u32 kRam = 0x20000000;
constexpr u32 kAlias = Devices::kAlias;

constexpr bool is_register(u32 address) {
    return (address >= 0x40000000 && address < 0x60000000) ||
           (address >= 0xe0000000 && address < 0xe0100000);
}
constexpr bool is_alias(u32 address) { return address >= kAlias && address < 0x24000000; }

constexpr u32 byte_of(u32 alias) { return kRam + ((alias - kAlias) >> 5); }
constexpr u32 bit_of(u32 alias) { return bits(alias, 4, 2); }

u8* stand_in(const Memory& memory) {
    return memory.base() + window::offset(InstructionSet::kStandIn);
}

} // namespace

std::optional<std::pair<u32, u32>> Devices::aliased_bit(u32 address) {
    return is_alias(address) ? std::optional(std::pair(byte_of(address), bit_of(address)))
                             : std::nullopt;
}

bool Devices::begin(Memory& memory, u32 address, u32 bytes, bool store) {
    const u32 last = address + bytes - 1;
    if (is_register(address) && is_register(last)) {
        std::fill_n(stand_in(memory), bytes, 0);
        return true;
    }
    if (!is_alias(address) || !is_alias(last) ||
        !memory.allows(byte_of(address), byte_of(last) - byte_of(address) + 1, Memory::kWrite)) {
        return false;
    }
    std::fill_n(stand_in(memory), bytes, 0);
    for (u32 at = 0; at < bytes; at += 4) {
        const u8 byte = memory.view(byte_of(address + at), 1)[0];
        stand_in(memory)[at] = bit(byte, bit_of(address + at)) ? 1 : 0;
    }
    stored_alias_ = address;
    stored_bytes_ = store ? bytes : 0;
    return true;
}

void Devices::finish(Memory& memory) {
    for (u32 at = 0; at < stored_bytes_; at += 4) {
        const u32 mask = 1U << bit_of(stored_alias_ + at);
        u8& byte = memory.change(byte_of(stored_alias_ + at), 1)[0];
        byte = static_cast<u8>(bit(stand_in(memory)[at], 0) ? byte | mask : byte & ~mask);
    }
    stored_bytes_ = 0;
}

} // namespace pkbench::arm
