// The shared runtime makes the classic calls of 32-bit Linux, by their classic numbers. RV32 has
// only their successors, which take a folder, or 64-bit offsets and times.
#include "../posix/linux.h"

enum { LINUX_EXIT = 1, LINUX_READ = 3, LINUX_WRITE = 4, LINUX_OPEN = 5, LINUX_CLOSE = 6 };
enum {
    RV32_GETCWD = 17,
    RV32_DUP = 23,
    RV32_DUP3 = 24,
    RV32_FCNTL = 25,
    RV32_MKDIRAT = 34,
    RV32_UNLINKAT = 35,
    RV32_FTRUNCATE = 46,
    RV32_CHDIR = 49,
    RV32_OPENAT = 56,
    RV32_CLOSE = 57,
    RV32_GETDENTS = 61,
    RV32_LLSEEK = 62,
    RV32_READ = 63,
    RV32_WRITE = 64,
    RV32_EXIT = 93,
    RV32_SETITIMER = 103,
    RV32_RT_SIGACTION = 134,
    RV32_RENAMEAT2 = 276,
    RV32_STATX = 291,
    RV32_CLOCK_GETTIME = 403,
    RV32_CLOCK_NANOSLEEP = 407,
    RV32_PPOLL = 414,
};
enum { WORKING_FOLDER = -100, REMOVE_FOLDER = 0x200, GET_FLAGS = 1, LINUX_ENOSYS = 38 };

static long ecall(long number, long a, long b, long c, long d, long e) {
    register long a0 __asm__("a0") = a;
    register long a1 __asm__("a1") = b;
    register long a2 __asm__("a2") = c;
    register long a3 __asm__("a3") = d;
    register long a4 __asm__("a4") = e;
    register long a7 __asm__("a7") = number;
    __asm__ volatile("ecall" : "+r"(a0) : "r"(a1), "r"(a2), "r"(a3), "r"(a4), "r"(a7) : "memory");
    return a0;
}

long pkbench_linux_seek(long fd, long offset, long whence) {
    int64_t position = 0;
    const long error = ecall(RV32_LLSEEK, fd, offset < 0 ? -1 : 0, offset, (long)&position, whence);
    return error ? error : (long)position;
}

#ifdef PKBENCH_POSIX
struct time64 {
    int64_t seconds, nanoseconds;
};

static long get_time(long* now) {
    struct time64 time = {0};
    const long result = ecall(RV32_CLOCK_GETTIME, 0, (long)&time, 0, 0, 0);
    now[0] = (long)time.seconds;
    now[1] = (long)time.nanoseconds / 1000;
    return result;
}

static long sleep_for(const long* length, long* left) {
    const struct time64 asked = {length[0], length[1]};
    struct time64 rest = {0};
    const long result = ecall(RV32_CLOCK_NANOSLEEP, 0, 0, (long)&asked, (long)&rest, 0);
    left[0] = (long)rest.seconds;
    left[1] = (long)rest.nanoseconds;
    return result;
}

static long get_status(long path, uint32_t* stat64) {
    enum { BASIC_FIELDS = 0x7ff, STATX_MODE = 7, STATX_NUMBER = 8, STATX_SIZE = 10 };
    _Alignas(8) uint32_t words[64] = {0};
    const long result = ecall(RV32_STATX, WORKING_FOLDER, path, 0, BASIC_FIELDS, (long)words);
    stat64[MODE_WORD] = words[STATX_MODE];
    stat64[SIZE_WORD] = words[STATX_SIZE];
    stat64[NUMBER_WORD] = words[STATX_NUMBER];
    return result;
}

// dup3 refuses to copy a descriptor onto itself.
static long copy_descriptor(long fd, long target) {
    if (fd != target) {
        return ecall(RV32_DUP3, fd, target, 0, 0, 0);
    }
    const long flags = ecall(RV32_FCNTL, fd, GET_FLAGS, 0, 0, 0);
    return flags < 0 ? flags : fd;
}
#endif

// NOLINTBEGIN(performance-no-int-to-ptr): a system call's arguments are all words
long pkbench_linux_call(long a, long b, long c, long number) {
    switch (number) {
    case LINUX_EXIT: return ecall(RV32_EXIT, a, 0, 0, 0, 0);
    case LINUX_READ: return ecall(RV32_READ, a, b, c, 0, 0);
    case LINUX_WRITE: return ecall(RV32_WRITE, a, b, c, 0, 0);
    case LINUX_OPEN: return ecall(RV32_OPENAT, WORKING_FOLDER, a, b, c, 0);
    case LINUX_CLOSE: return ecall(RV32_CLOSE, a, 0, 0, 0, 0);
#ifdef PKBENCH_POSIX
    case LINUX_UNLINK: return ecall(RV32_UNLINKAT, WORKING_FOLDER, a, 0, 0, 0);
    case LINUX_RMDIR: return ecall(RV32_UNLINKAT, WORKING_FOLDER, a, REMOVE_FOLDER, 0, 0);
    case LINUX_MKDIR: return ecall(RV32_MKDIRAT, WORKING_FOLDER, a, b, 0, 0);
    case LINUX_RENAME: return ecall(RV32_RENAMEAT2, WORKING_FOLDER, a, WORKING_FOLDER, b, 0);
    case LINUX_CHDIR: return ecall(RV32_CHDIR, a, 0, 0, 0, 0);
    case LINUX_GETCWD: return ecall(RV32_GETCWD, a, b, 0, 0, 0);
    case LINUX_GETDENTS64: return ecall(RV32_GETDENTS, a, b, c, 0, 0);
    case LINUX_STAT64: return get_status(a, (uint32_t*)b);
    case LINUX_DUP: return ecall(RV32_DUP, a, 0, 0, 0, 0);
    case LINUX_DUP2: return copy_descriptor(a, b);
    case LINUX_FTRUNCATE: return ecall(RV32_FTRUNCATE, a, b, b < 0 ? -1 : 0, 0, 0);
    case LINUX_GETTIMEOFDAY: return get_time((long*)a);
    case LINUX_NANOSLEEP: return sleep_for((const long*)a, (long*)b);
    case LINUX_SETITIMER: return ecall(RV32_SETITIMER, a, b, c, 0, 0);
    case LINUX_PAUSE: return ecall(RV32_PPOLL, 0, 0, 0, 0, 0);
    case LINUX_RT_SIGACTION: return ecall(RV32_RT_SIGACTION, a, b, c, LINUX_MASK_BYTES, 0);
#endif
    default: return -LINUX_ENOSYS;
    }
}
// NOLINTEND(performance-no-int-to-ptr)
