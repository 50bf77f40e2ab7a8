#include "os/linux/signals.hpp"

#include <bit>
#include <utility>

#include "os/failure.hpp"
#include "os/linux/linux.hpp"
#include "os/linux/numbers.hpp"

namespace pkbench::os {
namespace {

enum Signal : u8 {
    Undefined = 4,
    Kill = 9,
    Alarm = 14,
    Child = 17,
    Continue = 18,
    Stop = 19,
    Urgent = 23,
    VirtualAlarm = 26,
    ProfilingAlarm = 27,
    WindowChange = 28,
};
constexpr std::array<u32, 3> kTimerSignals{Alarm, VirtualAlarm, ProfilingAlarm};

// The values of a handler that are not addresses.
constexpr u32 kDefault = 0;
constexpr u32 kIgnore = 1;

constexpr u64 mask_of(u32 signal) { return u64{1} << (signal - 1); }

} // namespace

i32 Signals::set_action(u32 signal, u32 action, u32 old_action) {
    if (signal - 1 >= kCount || (action != 0 && (signal == Kill || signal == Stop))) {
        return kInvalid;
    }
    const Action old = actions_[signal - 1];
    if (action != 0) {
        actions_[signal - 1] = system_.space.load<Action>(action);
        pending_ &= is_ignored(signal) ? ~mask_of(signal) : ~u64{0};
    }
    if (old_action != 0) {
        system_.space.store(old_action, old);
    }
    return 0;
}

void Signals::block(u64 mask) { blocked_ = mask & ~(mask_of(Kill) | mask_of(Stop)); }

i32 Signals::set_mask(u32 how, u32 mask, u32 old_mask) {
    const u64 old = blocked_;
    if (mask != 0) {
        const auto given = system_.space.load<u64>(mask);
        const std::array choices{old | given, old & ~given, given};
        if (how >= choices.size()) {
            return kInvalid;
        }
        block(choices[how]);
    }
    if (old_mask != 0) {
        system_.space.store(old_mask, old);
    }
    return 0;
}

i32 Signals::raise(u32 signal) {
    if (signal > kCount) {
        return kInvalid;
    }
    if (signal != 0 && (!is_ignored(signal) || (blocked_ & mask_of(signal)) != 0)) {
        pending_ |= mask_of(signal);
    }
    return 0;
}

bool Signals::is_ignored(u32 signal) const {
    const u32 handler = actions_[signal - 1].handler;
    const bool harmless =
        signal == Child || signal == Continue || signal == Urgent || signal == WindowChange;
    return handler == kIgnore || (handler == kDefault && harmless);
}

u64 Signals::next_alarm(u64 blocked) const {
    u64 first = kForEver;
    for (std::size_t index = 0; index < timers_.size(); ++index) {
        const u32 signal = kTimerSignals[index];
        if (timers_[index].due != 0 && !is_ignored(signal) && (blocked & mask_of(signal)) == 0) {
            first = std::min(first, timers_[index].due);
        }
    }
    return first;
}

void Signals::raise_due_timers() {
    const u64 now = system_.clock.now();
    for (std::size_t index = 0; index < timers_.size(); ++index) {
        auto& [due, interval] = timers_[index];
        if (due != 0 && due <= now) {
            due = interval == 0 ? 0 : now + interval - ((now - due) % interval);
            raise(kTimerSignals[index]);
        }
    }
}

i32 Signals::sleep_until(u64 time, std::optional<u64> mask) {
    const u64 blocked = mask.value_or(blocked_);
    const u64 alarm = (pending_ & ~blocked) != 0 ? 0 : next_alarm(blocked);
    if (std::min(time, alarm) == kForEver) {
        throw Failure("waited for a signal or an event that can never come");
    }
    system_.clock.sleep_until(std::min(time, alarm));
    if (alarm > time) {
        return 0;
    }
    mask_before_sleep_ = blocked_;
    block(blocked);
    return kInterrupted;
}

// A fatal signal gives the status that a shell would report, as it does in our runtime.
void Signals::deliver(arm::Cpu& cpu) {
    raise_due_timers();
    while ((pending_ & ~blocked_) != 0 && !system_.exit_status) {
        const u32 signal = std::countr_zero(pending_ & ~blocked_) + 1;
        pending_ ^= mask_of(signal);
        if (actions_[signal - 1].handler > kIgnore) {
            enter_handler(cpu, signal, {0, kProcessId, kUserId}); // SI_USER, and who sent it
        } else if (!is_ignored(signal)) {
            system_.exit_status = 128 + signal;
        }
    }
    blocked_ = std::exchange(mask_before_sleep_, std::nullopt).value_or(blocked_);
}

bool Signals::catch_undefined(arm::Cpu& cpu) {
    if (actions_[Undefined - 1].handler <= kIgnore || (blocked_ & mask_of(Undefined)) != 0) {
        return false;
    }
    enter_handler(cpu, Undefined, {1, cpu.next & ~1U, 0}); // ILL_ILLOPC, and its address
    return true;
}

Answer signal_call(System& system, Signals& signals, u32 number, const Arguments& a) {
    const auto send = [&](u32 to, u32 signal) {
        return to == kProcessId || to == 0 ? signals.raise(signal) : kNoSuchProcess;
    };
    switch (number) {
    case "rt_sigaction"_call: return signals.set_action(a[0], a[1], a[2]);
    case "rt_sigprocmask"_call: return signals.set_mask(a[0], a[1], a[2]);
    case "rt_sigpending"_call: system.space.store(a[0], signals.pending()); return 0;
    case "kill"_call:
    case "tkill"_call: return send(a[0], a[1]);
    case "tgkill"_call: return send(a[1], a[2]);
    default: return std::nullopt;
    }
}

} // namespace pkbench::os
