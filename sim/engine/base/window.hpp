// Guest addresses as offsets into one window, which is how memory, caches and TLBs index them.
#pragma once

#include "base/integers.hpp"

namespace pkbench::window {

// The window starts below address 0, so that it takes in the kernel user helpers and stays small.
// The distance is a multiple of any line and any page, so it moves nothing within one.
constexpr u32 kBelowZero = 16 << 20;
constexpr u32 offset(u32 address) { return address + kBelowZero; }
constexpr u32 address(u32 offset) { return offset - kBelowZero; }

} // namespace pkbench::window
