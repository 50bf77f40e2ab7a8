#include <bit>

#include "os/failure.hpp"
#include "os/linux.hpp"
#include "os/linux_numbers.hpp"
#include "os/start_up.hpp"

namespace pkbench::os {
namespace {

constexpr u32 kProcessId = 2;

i64 store_names(System& system, u32 address) {
    constexpr std::size_t kFieldBytes = 65;
    std::string fields;
    for (const char* name : {"Linux", "pkbench", "6.1.0", "#1", "armv5tel", "(none)"}) {
        fields += std::string(name).append(kFieldBytes, '\0').substr(0, kFieldBytes);
    }
    system.space.write(address, fields);
    return 0;
}

// glibc's qsort chooses its algorithm by the size of memory, so that must not follow the limit.
i64 store_system_information(System& system, u32 address) {
    std::array<u32, 16> words{};
    words[4] = words[5] = 1U << 30; // total and free
    words[10] = 1;                  // processes
    words[13] = 1;                  // the unit of memory
    system.space.store(address, words);
    return 0;
}

template <class Field>
i64 store_limit(System& system, u32 resource, u32 address) {
    constexpr u32 kStack = 3;
    constexpr u32 kOpenFiles = 7;
    Field limit = resource == kOpenFiles ? FileSystem::kMaxOpen : ~Field{0};
    if (resource == kStack) {
        limit = system.space.loader_stack().size();
    }
    system.space.store(address, std::array{limit, limit});
    return 0;
}

Answer futex(System& system, const Arguments& a) {
    switch (a[1] & 0x7f) {
    case 0: // FUTEX_WAIT
    case 9: // FUTEX_WAIT_BITSET
        if (system.space.load<u32>(a[0]) == a[2]) {
            throw Failure("waited on a futex, with no other thread to wake it");
        }
        return kTryAgain;
    case 1: return 0; // FUTEX_WAKE
    default: return std::nullopt;
    }
}

} // namespace

i32 Signals::set_action(System& system, u32 signal, u32 action, u32 old_action) {
    if (signal - 1 >= kCount) {
        return kInvalid;
    }
    const Action old = actions_[signal - 1];
    if (action != 0) {
        actions_[signal - 1] = system.space.load<Action>(action);
    }
    if (old_action != 0) {
        system.space.store(old_action, old);
    }
    return 0;
}

i32 Signals::set_mask(System& system, u32 how, u32 mask, u32 old_mask) {
    const u64 old = blocked_;
    if (mask != 0) {
        const auto given = system.space.load<u64>(mask);
        const std::array choices{old | given, old & ~given, given};
        if (how >= choices.size()) {
            return kInvalid;
        }
        blocked_ = choices[how];
    }
    if (old_mask != 0) {
        system.space.store(old_mask, old);
    }
    deliver(system);
    return 0;
}

i32 Signals::raise(System& system, u32 signal) {
    if (signal > kCount) {
        return kInvalid;
    }
    pending_ |= signal == 0 ? 0 : u64{1} << (signal - 1);
    deliver(system);
    return 0;
}

// A fatal signal gives the status that a shell would report, as it does in our runtime.
void Signals::deliver(System& system) {
    constexpr u32 kDefault = 0;
    constexpr u32 kIgnore = 1;
    while ((pending_ & ~blocked_) != 0 && !system.exit_status) {
        const int signal = std::countr_zero(pending_ & ~blocked_) + 1;
        pending_ ^= u64{1} << (signal - 1);
        const u32 handler = actions_[signal - 1][0];
        const bool harmless = signal == 17 || signal == 18 || signal == 23 || signal == 28;
        if (handler > kIgnore) {
            throw Failure("raised signal " + std::to_string(signal) +
                          ", whose handler cannot be run");
        }
        if (handler == kDefault && !harmless) { // SIGCHLD, SIGCONT, SIGURG and SIGWINCH are
            system.exit_status = 128 + signal;
        }
    }
}

Answer process_call(System& system, Signals& signals, u32 number, const Arguments& a) {
    const auto send = [&](u32 to, u32 signal) {
        return to == kProcessId || to == 0 ? signals.raise(system, signal) : kNoSuchProcess;
    };
    switch (number) {
    case "exit"_call:
    case "exit_group"_call: system.exit_status = static_cast<int>(a[0] & 0xff); return 0;

    case "getpid"_call:
    case "gettid"_call:
    case "set_tid_address"_call: return kProcessId;
    case "getppid"_call: return 1;
    case "getuid32"_call:
    case "geteuid32"_call:
    case "getgid32"_call:
    case "getegid32"_call: return kUserId;
    case "umask"_call: return 022;
    case "uname"_call: return store_names(system, a[0]);
    case "sysinfo"_call: return store_system_information(system, a[0]);
    case "ugetrlimit"_call: return store_limit<u32>(system, a[0], a[1]);
    case "prlimit64"_call: return a[2] == 0 ? store_limit<u64>(system, a[1], a[3]) : Answer();
    case "getrandom"_call: system.entropy.fill(system.space.writable(a[0], a[1])); return a[1];

    case "sched_yield"_call: return 0;
    case "sched_getaffinity"_call: system.space.store(a[2], u32{1}); return sizeof(u32);
    case "futex"_call:
    case "futex_time64"_call: return futex(system, a);
    // glibc tries these at start-up, and does without them.
    case "set_robust_list"_call:
    case "rseq"_call: return kNotImplemented;

    case "rt_sigaction"_call: return signals.set_action(system, a[0], a[1], a[2]);
    case "rt_sigprocmask"_call: return signals.set_mask(system, a[0], a[1], a[2]);
    case "kill"_call:
    case "tkill"_call: return send(a[0], a[1]);
    case "tgkill"_call: return send(a[1], a[2]);
    default: return std::nullopt;
    }
}

} // namespace pkbench::os
