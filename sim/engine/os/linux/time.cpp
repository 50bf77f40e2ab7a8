// Reading the clock, and setting timers.
#include "os/failure.hpp"
#include "os/linux/linux.hpp"

namespace pkbench::os {
namespace {

constexpr u32 kMicrosecond = 1000;

i64 store_ticks(System& system, u32 address) {
    const auto ticks = static_cast<u32>(system.clock.read() / (Clock::kSecond / 100));
    if (address != 0) {
        system.space.store(address, std::array<u32, 4>{ticks});
    }
    return ticks;
}

// An itimerval is the interval and then the time left.
i64 swap_timer(System& system, Signals& signals, u32 which, u32 wanted, u32 old) {
    if (which >= signals.timers().size()) {
        return kInvalid;
    }
    const u64 now = system.clock.now();
    const Signals::Timer before = signals.timers()[which];
    if (wanted != 0) {
        const u64 left = load_time<u32>(system, wanted + 8, kMicrosecond);
        signals.timers()[which] = {left == 0 ? 0 : now + left,
                                   load_time<u32>(system, wanted, kMicrosecond)};
    }
    if (old != 0) {
        store_time<u32>(system, old, before.interval, kMicrosecond);
        store_time<u32>(system, old + 8, before.due - std::min(before.due, now), kMicrosecond);
    }
    return 0;
}

} // namespace

// Every clock is the same one.
Answer time_call(System& system, Signals& signals, Call call, const Arguments& a) {
    const auto now = [&] { return system.clock.read(); };
    switch (call) {
    case "clock_gettime"_call: return store_time<u32>(system, a[1], now());
    case "clock_gettime64"_call: return store_time<u64>(system, a[1], now());
    case "clock_getres"_call: return store_time<u32>(system, a[1], Clock::kMillisecond);
    case "clock_getres_time64"_call: return store_time<u64>(system, a[1], Clock::kMillisecond);
    case "gettimeofday"_call: return store_time<u32>(system, a[0], now(), kMicrosecond);
    case "times"_call: return store_ticks(system, a[0]);
    case "getrusage"_call:
        system.space.store(a[1], std::array<u32, 18>{});
        return store_time<u32>(system, a[1], now(), kMicrosecond);
    case "setitimer"_call: return swap_timer(system, signals, a[0], a[1], a[2]);
    case "getitimer"_call: return swap_timer(system, signals, a[0], 0, a[1]);
    default: return std::nullopt;
    }
}

} // namespace pkbench::os
