// What the files of this folder share. They are members of an archive, so a program gets only those
// that it calls.
#ifndef PKBENCH_LINUX_H
#define PKBENCH_LINUX_H

#include <errno.h>
#include <stdint.h>

// Portable programs often bring their own version of a function that newlib lacks. Theirs wins.
#define REPLACEABLE __attribute__((weak))

enum {
    LINUX_UNLINK = 10,
    LINUX_CHDIR = 12,
    LINUX_PAUSE = 29,
    LINUX_RENAME = 38,
    LINUX_MKDIR = 39,
    LINUX_RMDIR = 40,
    LINUX_DUP = 41,
    LINUX_DUP2 = 63,
    LINUX_GETTIMEOFDAY = 78,
    LINUX_FTRUNCATE = 93,
    LINUX_SETITIMER = 104,
    LINUX_NANOSLEEP = 162,
    LINUX_RT_SIGACTION = 174,
    LINUX_GETCWD = 183,
    LINUX_STAT64 = 195,
    LINUX_GETDENTS64 = 217,
};

// Words of Linux's struct stat64.
enum { MODE_WORD = 4, SIZE_WORD = 12, NUMBER_WORD = 24, STATUS_WORDS = 26 };
enum { LINUX_MASK_BYTES = 8 };

long pkbench_linux_call(long a, long b, long c, long number);

static inline int fail(int error) {
    errno = error;
    return -1;
}

// Linux and newlib number the errors up to ERANGE alike.
static inline long call(long number, long a, long b, long c) {
    const long result = pkbench_linux_call(a, b, c, number);
    switch (-result) {
    case 36: return fail(ENAMETOOLONG);
    case 38: return fail(ENOSYS);
    case 39: return fail(ENOTEMPTY);
    case 40: return fail(ELOOP);
    default: return result < 0 ? fail(-result) : result;
    }
}

#endif
