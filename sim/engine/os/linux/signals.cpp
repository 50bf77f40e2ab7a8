#include "os/linux/signals.hpp"

#include <bit>
#include <utility>

#include "os/failure.hpp"
#include "os/linux/linux.hpp"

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

// The flags of an action, and of a stack for handlers.
constexpr u32 kWantsInformation = 0x4;
constexpr u32 kHasRestorer = 0x04000000;
constexpr u32 kOnOwnStack = 0x08000000;
constexpr u32 kNotBlocked = 0x40000000;
constexpr u32 kOnce = 0x80000000;
constexpr u32 kStackInUse = 1;
constexpr u32 kNoStack = 2;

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
        if (actions_have_restorer) {
            actions_[signal - 1] = system_.space.load<Action>(action);
        } else {
            const auto [handler, flags, low, high] = system_.space.load<std::array<u32, 4>>(action);
            actions_[signal - 1] = {handler, flags, 0, {low, high}};
        }
        pending_ &= is_ignored(signal) ? ~mask_of(signal) : ~u64{0};
    }
    if (old_action != 0 && actions_have_restorer) {
        system_.space.store(old_action, old);
    } else if (old_action != 0) {
        system_.space.store(old_action,
                            std::array{old.handler, old.flags, old.mask[0], old.mask[1]});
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

Signals::Stack Signals::stack_seen_from(u32 sp) const {
    const bool in_use = sp - stack_.start - 1 < stack_.size;
    return {stack_.start, stack_.size == 0 ? kNoStack : in_use ? kStackInUse : 0, stack_.size};
}

i32 Signals::set_stack(u32 stack, u32 old_stack, u32 sp) {
    constexpr u32 kLeastBytes = 2048;
    const Stack old = stack_seen_from(sp);
    if (stack != 0) {
        const auto given = system_.space.load<Stack>(stack);
        if (old.flags == kStackInUse) {
            return kNotPermitted;
        }
        if (given.flags != kNoStack && given.size < kLeastBytes) {
            return kNoMemory;
        }
        stack_ = given.flags == kNoStack ? Stack{} : given;
    }
    if (old_stack != 0) {
        system_.space.store(old_stack, old);
    }
    return 0;
}

Signals::Delivery Signals::take(u32 signal, const std::array<u32, 3>& details, u32 sp) {
    const Action action = actions_[signal - 1];
    const auto has = [&](u32 flag) { return (action.flags & flag) != 0; };
    const Stack stack = stack_seen_from(sp);
    const std::array<u32, 32> information{signal, 0, details[0], details[1], details[2]};
    const Delivery delivery{signal,
                            action.handler,
                            has(kHasRestorer) ? std::optional(action.restorer) : std::nullopt,
                            has(kWantsInformation) ? std::optional(information) : std::nullopt,
                            has(kOnOwnStack) && stack.flags == 0 ? stack.start + stack.size : sp,
                            stack,
                            std::exchange(mask_before_sleep_, std::nullopt).value_or(blocked_)};
    block(blocked_ | (has(kNotBlocked) ? 0 : mask_of(signal)) | action.mask[0] |
          u64{action.mask[1]} << 32);
    if (has(kOnce)) {
        actions_[signal - 1].handler = kDefault;
    }
    return delivery;
}

// A fatal signal gives the status that a shell would report, as it does in our runtime.
std::optional<Signals::Delivery> Signals::take_due(u32 sp) {
    raise_due_timers();
    while ((pending_ & ~blocked_) != 0 && !system_.exit_status) {
        const u32 signal = std::countr_zero(pending_ & ~blocked_) + 1;
        pending_ ^= mask_of(signal);
        if (actions_[signal - 1].handler > kIgnore) {
            return take(signal, {0, kProcessId, kUserId}, sp); // SI_USER, and who sent it
        }
        if (!is_ignored(signal)) {
            system_.exit_status = 128 + signal;
        }
    }
    blocked_ = std::exchange(mask_before_sleep_, std::nullopt).value_or(blocked_);
    return std::nullopt;
}

std::optional<Signals::Delivery> Signals::take_undefined(u32 address, u32 sp) {
    if (actions_[Undefined - 1].handler <= kIgnore || (blocked_ & mask_of(Undefined)) != 0) {
        return std::nullopt;
    }
    return take(Undefined, {1, address, 0}, sp); // ILL_ILLOPC, and its address
}

Answer signal_call(System& system, Signals& signals, Call call, const Arguments& a) {
    const auto send = [&](u32 to, u32 signal) {
        return to == kProcessId || to == 0 ? signals.raise(signal) : kNoSuchProcess;
    };
    switch (call) {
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
