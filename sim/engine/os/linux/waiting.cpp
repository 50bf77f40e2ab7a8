// The calls that wait. Every open file is always ready, and a sleep only moves the clock on.
#include "os/failure.hpp"
#include "os/linux/linux.hpp"

namespace pkbench::os {
namespace {

constexpr u64 kForEver = Signals::kForEver;

template <class Field>
i64 sleep(System& system, Signals& signals, u32 address, u32 rest, bool absolute) {
    const u64 end = load_time<Field>(system, address) + (absolute ? 0 : system.clock.read());
    const i32 error = signals.sleep_until(end);
    if (error != 0 && !absolute) {
        store_time<Field>(system, rest, end - std::min(end, system.clock.now()));
    }
    return error;
}

// When a timeout ends, if there is one.
template <class Field>
u64 deadline(System& system, u32 address, u32 unit = 1) {
    return address == 0 ? kForEver : system.clock.now() + load_time<Field>(system, address, unit);
}

std::optional<u64> mask_at(System& system, u32 address) {
    return address == 0 ? std::nullopt : std::optional(system.space.load<u64>(address));
}

i64 poll(System& system, Signals& signals, const Arguments& a, u64 end, u32 mask) {
    constexpr u32 kReadable = 0x041;
    constexpr u32 kWritable = 0x104;
    constexpr u32 kNotOpen = 0x020;
    if (a[1] > OpenFiles::kMaxOpen) {
        return kInvalid;
    }
    i64 ready = 0;
    for (u32 at = a[0]; at != a[0] + (8 * a[1]); at += 8) {
        const auto [descriptor, wanted] = system.space.load<std::array<u32, 2>>(at);
        const FilePointer file = system.files.file(descriptor);
        u32 events = bit(descriptor, 31) ? 0 : kNotOpen;
        if (file) {
            events = wanted & (kWritable | (file->type == File::Type::Pipe ? 0 : kReadable));
        }
        system.space.store(at + 6, static_cast<u16>(events));
        ready += events != 0 ? 1 : 0;
    }
    return ready != 0 ? ready : signals.sleep_until(end, mask_at(system, mask));
}

// The sets are of those to read, those to write, and those with an exceptional condition.
i64 select(System& system, Signals& signals, const Arguments& a, u64 end, u32 mask) {
    const u32 count = std::min(a[0], OpenFiles::kMaxOpen);
    i64 ready = 0;
    for (u32 set = 1; set <= 3; ++set) {
        for (u32 descriptor = 0; a[set] != 0 && descriptor < count; ++descriptor) {
            const u32 at = a[set] + (descriptor / 8);
            const auto wanted = system.space.load<u8>(at);
            if (!bit(wanted, descriptor % 8)) {
                continue;
            }
            const FilePointer file = system.files.file(descriptor);
            if (!file) {
                return kBadDescriptor;
            }
            if (set == 2 || (set == 1 && file->type != File::Type::Pipe)) {
                ++ready;
            } else {
                system.space.store(at, static_cast<u8>(wanted ^ 1U << descriptor % 8));
            }
        }
    }
    return ready != 0 ? ready : signals.sleep_until(end, mask_at(system, mask));
}

} // namespace

Answer wait_call(System& system, Signals& signals, Call call, const Arguments& a) {
    const auto select_mask = [&] { return a[5] == 0 ? 0 : system.space.load<u32>(a[5]); };
    switch (call) {
    case "nanosleep"_call: return sleep<u32>(system, signals, a[0], a[1], false);
    case "clock_nanosleep"_call: return sleep<u32>(system, signals, a[2], a[3], bit(a[1], 0));
    case "clock_nanosleep_time64"_call:
        return sleep<u64>(system, signals, a[2], a[3], bit(a[1], 0));
    case "pause"_call: return signals.sleep_until(kForEver);
    case "rt_sigsuspend"_call: return signals.sleep_until(kForEver, mask_at(system, a[0]));

    case "poll"_call:
        return poll(system, signals, a,
                    bit(a[2], 31) ? kForEver : system.clock.now() + (a[2] * Clock::kMillisecond),
                    0);
    case "ppoll"_call: return poll(system, signals, a, deadline<u32>(system, a[2]), a[3]);
    case "ppoll_time64"_call: return poll(system, signals, a, deadline<u64>(system, a[2]), a[3]);
    case "_newselect"_call: return select(system, signals, a, deadline<u32>(system, a[4], 1000), 0);
    case "pselect6"_call:
        return select(system, signals, a, deadline<u32>(system, a[4]), select_mask());
    case "pselect6_time64"_call:
        return select(system, signals, a, deadline<u64>(system, a[4]), select_mask());
    default: return std::nullopt;
    }
}

} // namespace pkbench::os
