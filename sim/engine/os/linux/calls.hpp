// Linux's system calls are known here by name, since each instruction set numbers them differently.
#pragma once

#include <array>
#include <string_view>

#include "base/integers.hpp"

namespace pkbench::os {

// A hash of the name (FNV-1a), so that a switch can choose by it.
using Call = u64;

constexpr Call call_named(std::string_view name) {
    u64 hash = 0xcbf2'9ce4'8422'2325;
    for (const char letter : name) {
        hash = (hash ^ static_cast<u8>(letter)) * 0x100'0000'01b3;
    }
    return hash;
}
consteval Call operator""_call(const char* text, std::size_t size) {
    return call_named({text, size});
}

// A call that a guest makes, and the registers that its instruction set gives each job.
struct LinuxCall {
    std::string_view name; // empty if the number has none
    u32 address;           // of the instruction
    u8 number;
    std::array<u8, 6> arguments; // a doubleword takes two, low word first, with no gap before it
    u8 result;
    u8 stack_pointer;
};

} // namespace pkbench::os
