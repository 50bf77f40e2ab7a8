#include "os/linux/linux.hpp"

namespace pkbench::os {

Answer answer_call(System& system, Signals& signals, Call call, const Arguments& arguments) {
    for (const auto group : {file_call, path_call, status_call, memory_call, process_call}) {
        if (const Answer answer = group(system, call, arguments)) {
            return answer;
        }
    }
    for (const auto group : {time_call, wait_call, signal_call}) {
        if (const Answer answer = group(system, signals, call, arguments)) {
            return answer;
        }
    }
    return std::nullopt;
}

u32 deciding_arguments(Call call) {
    switch (call) {
    case "brk"_call:
    case "close"_call: return 1;
    case "open"_call:
    case "truncate"_call:
    case "ftruncate"_call:
    case "munmap"_call:
    case "getrandom"_call: return 2;
    case "read"_call:
    case "write"_call:
    case "readv"_call:
    case "writev"_call:
    case "lseek"_call:
    case "openat"_call:
    case "mprotect"_call:
    case "madvise"_call:
    case "mremap"_call:
    case "truncate64"_call:
    case "ftruncate64"_call: return 3;
    case "pread64"_call:
    case "pwrite64"_call:
    case "_llseek"_call:
    case "preadv"_call:
    case "pwritev"_call: return 5;
    case "mmap2"_call: return 6;
    default: return 0;
    }
}

} // namespace pkbench::os
