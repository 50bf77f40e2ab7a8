// The calls about the process itself, and about the computer that it seems to run on.
#include <utility>

#include "os/failure.hpp"
#include "os/linux/linux.hpp"

namespace pkbench::os {
namespace {

i64 store_names(System& system, u32 address) {
    constexpr std::size_t kFieldBytes = 65;
    std::string fields;
    for (const char* name :
         {"Linux", "pkbench", "6.1.0", "#1", system.machine_name.c_str(), "(none)"}) {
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
    Field limit = resource == kOpenFiles ? OpenFiles::kMaxOpen : ~Field{0};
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

i64 store_ids(System& system, const Arguments& a) {
    for (const u32 address : {a[0], a[1], a[2]}) {
        system.space.store(address, kUserId);
    }
    return 0;
}

// The guest may become the one user that it already is. -1 leaves an id as it is.
i64 set_ids(std::initializer_list<u32> ids) {
    const auto is_own = [](u32 id) { return id == kUserId || id == ~0U; };
    return std::ranges::all_of(ids, is_own) ? 0 : kNotPermitted;
}

} // namespace

Answer process_call(System& system, Call call, const Arguments& a) {
    switch (call) {
    case "exit"_call:
    case "exit_group"_call: system.exit_status = static_cast<int>(a[0] & 0xff); return 0;

    case "getpid"_call:
    case "gettid"_call:
    case "getpgrp"_call:
    case "getpgid"_call:
    case "getsid"_call:
    case "set_tid_address"_call: return kProcessId;
    case "getppid"_call: return 1;
    case "getuid32"_call:
    case "geteuid32"_call:
    case "getgid32"_call:
    case "getegid32"_call: return kUserId;
    case "getresuid32"_call:
    case "getresgid32"_call: return store_ids(system, a);
    case "setuid32"_call:
    case "setgid32"_call: return set_ids({a[0]});
    case "setreuid32"_call:
    case "setregid32"_call: return set_ids({a[0], a[1]});
    case "setresuid32"_call:
    case "setresgid32"_call: return set_ids({a[0], a[1], a[2]});
    case "wait4"_call:
    case "waitid"_call: return kNoChild;
    case "umask"_call: return std::exchange(system.creation_mask, a[0] & 0777);
    case "uname"_call: return store_names(system, a[0]);
    case "sysinfo"_call: return store_system_information(system, a[0]);
    case "ugetrlimit"_call: return store_limit<u32>(system, a[0], a[1]);
    case "prlimit64"_call: return a[3] == 0 ? 0 : store_limit<u64>(system, a[1], a[3]);
    case "getrandom"_call: system.entropy.fill(system.space.writable(a[0], a[1])); return a[1];

    // Nothing competes with the guest, and its limits are the run's, so these have no effect.
    case "setrlimit"_call:
    case "nice"_call:
    case "setpriority"_call:
    case "sched_setaffinity"_call:
    case "sched_setscheduler"_call:
    case "sched_getscheduler"_call:
    case "sched_get_priority_max"_call:
    case "sched_get_priority_min"_call:
    case "personality"_call:
    case "getgroups32"_call:
    case "sched_yield"_call: return 0;
    case "getpriority"_call: return 20; // a niceness of 0
    case "prctl"_call: return kInvalid;
    case "sched_getaffinity"_call: system.space.store(a[2], u32{1}); return sizeof(u32);
    case "futex"_call:
    case "futex_time64"_call: return futex(system, a);
    // Libraries try these, and do without them.
    case "getcpu"_call:
    case "membarrier"_call:
    case "perf_event_open"_call:
    case "set_robust_list"_call:
    case "rseq"_call: return kNotImplemented;
    default: return std::nullopt;
    }
}

} // namespace pkbench::os
