#include "os/linux.hpp"
#include "os/linux_numbers.hpp"

namespace pkbench::os {
namespace {

// A timespec or, with a unit of 1000, a timeval. Field is u32, or u64 for the 64-bit calls.
template <class Field>
i64 store_time(System& system, u32 address, u64 nanoseconds, u32 unit = 1) {
    if (address != 0) {
        system.space.store(address,
                           std::array{static_cast<Field>(nanoseconds / Clock::kSecond),
                                      static_cast<Field>(nanoseconds % Clock::kSecond / unit)});
    }
    return 0;
}

template <class Field>
i64 sleep(System& system, u32 address, bool absolute) {
    const auto [seconds, nanoseconds] = system.space.load<std::array<Field, 2>>(address);
    system.clock.sleep_until((absolute ? 0 : system.clock.read_nanoseconds()) +
                             (seconds * Clock::kSecond) + static_cast<u32>(nanoseconds));
    return 0;
}

i64 store_ticks(System& system, u32 address) {
    const auto ticks = static_cast<u32>(system.clock.read_nanoseconds() / (Clock::kSecond / 100));
    if (address != 0) {
        system.space.store(address, std::array<u32, 4>{ticks});
    }
    return ticks;
}

} // namespace

// Every clock is the same one.
Answer time_call(System& system, u32 number, const Arguments& a) {
    const auto now = [&] { return system.clock.read_nanoseconds(); };
    switch (number) {
    case "clock_gettime"_call: return store_time<u32>(system, a[1], now());
    case "clock_gettime64"_call: return store_time<u64>(system, a[1], now());
    case "clock_getres"_call: return store_time<u32>(system, a[1], Clock::kMillisecond);
    case "clock_getres_time64"_call: return store_time<u64>(system, a[1], Clock::kMillisecond);
    case "gettimeofday"_call: return store_time<u32>(system, a[0], now(), 1000);
    case "times"_call: return store_ticks(system, a[0]);
    case "getrusage"_call:
        system.space.store(a[1], std::array<u32, 18>{});
        return store_time<u32>(system, a[1], now(), 1000);
    case "nanosleep"_call: return sleep<u32>(system, a[0], false);
    case "clock_nanosleep"_call: return sleep<u32>(system, a[2], bit(a[1], 0));
    case "clock_nanosleep_time64"_call: return sleep<u64>(system, a[2], bit(a[1], 0));
    default: return std::nullopt;
    }
}

} // namespace pkbench::os
