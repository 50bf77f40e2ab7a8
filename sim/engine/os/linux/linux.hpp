// Linux's 32-bit system calls, for one process with one thread. docs/guests.md lists them.
#pragma once

#include <array>

#include "os/linux/calls.hpp"
#include "os/linux/signals.hpp"

namespace pkbench::os {

using Arguments = std::array<u32, 6>;

// The call's result, or nothing if the call, or this use of it, is not supported.
using Answer = std::optional<i64>;
Answer answer_call(System& system, Signals& signals, Call call, const Arguments& arguments);
// How many of its first arguments place or size a call's work. The others may hold anything.
u32 deciding_arguments(Call call);

// Each group answers only its own calls.
Answer file_call(System& system, Call call, const Arguments& arguments);
Answer path_call(System& system, Call call, const Arguments& arguments);
Answer status_call(System& system, Call call, const Arguments& arguments);
Answer memory_call(System& system, Call call, const Arguments& arguments);
Answer process_call(System& system, Call call, const Arguments& arguments);
Answer time_call(System& system, Signals& signals, Call call, const Arguments& arguments);
Answer wait_call(System& system, Signals& signals, Call call, const Arguments& arguments);
Answer signal_call(System& system, Signals& signals, Call call, const Arguments& arguments);

// Where the path at `address` leads, from the folder that is open as `folder`.
constexpr u32 kWorkingFolder = static_cast<u32>(-100);
Place place_at(System& system, u32 folder, u32 address);

// A 64-bit argument.
constexpr i64 wide(u32 low, u32 high) { return static_cast<i64>(u64{high} << 32 | low); }

// A timespec or, with a unit of 1000, a timeval, in nanoseconds. Field is u32, or u64 for the
// 64-bit calls.
template <class Field>
u64 load_time(System& system, u32 address, u32 unit = 1) {
    const auto [seconds, fraction] = system.space.load<std::array<Field, 2>>(address);
    return (std::min<u64>(seconds, ~0U) * Clock::kSecond) +
           (u64{static_cast<u32>(fraction)} * unit);
}

template <class Field>
i64 store_time(System& system, u32 address, u64 nanoseconds, u32 unit = 1) {
    if (address != 0) {
        system.space.store(address,
                           std::array{static_cast<Field>(nanoseconds / Clock::kSecond),
                                      static_cast<Field>(nanoseconds % Clock::kSecond / unit)});
    }
    return 0;
}

} // namespace pkbench::os
