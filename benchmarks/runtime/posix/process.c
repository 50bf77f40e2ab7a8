// Fixed answers about the process and its host, and small functions that newlib leaves out.
#include <malloc.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "linux.h"

enum { USER_ID = 1000, PAGE_BYTES = 4096 };

REPLACEABLE int _getpid(void) { return 1; }

REPLACEABLE uid_t getuid(void) { return USER_ID; }

REPLACEABLE uid_t geteuid(void) { return USER_ID; }

REPLACEABLE gid_t getgid(void) { return USER_ID; }

REPLACEABLE gid_t getegid(void) { return USER_ID; }

REPLACEABLE int getpagesize(void) { return PAGE_BYTES; }

REPLACEABLE long sysconf(int name) {
    switch (name) {
    case _SC_PAGESIZE: return PAGE_BYTES;
    case _SC_CLK_TCK: return CLOCKS_PER_SEC;
    case _SC_NPROCESSORS_CONF:
    case _SC_NPROCESSORS_ONLN: return 1;
    default: return fail(EINVAL);
    }
}

REPLACEABLE mode_t umask(mode_t mask) {
    static mode_t current = 022;
    const mode_t before = current;
    current = mask & 0777;
    return before;
}

// One fixed sequence, apart from pkbench_random_bytes so that it does not disturb that one.
REPLACEABLE int getentropy(void* out, size_t count) {
    static uint64_t state;
    for (size_t i = 0; i < count; i++) {
        state = (state * 6364136223846793005U) + 1442695040888963407U; // Knuth's MMIX generator
        ((uint8_t*)out)[i] = state >> 56;
    }
    return 0;
}

REPLACEABLE int posix_memalign(void** out, size_t alignment, size_t size) {
    if (alignment < sizeof(void*) || (alignment & (alignment - 1))) {
        return EINVAL;
    }
    *out = memalign(alignment, size);
    return *out ? 0 : ENOMEM;
}

REPLACEABLE ssize_t getdelim(char** line, size_t* size, int end, FILE* file) {
    return __getdelim(line, size, end, file);
}

REPLACEABLE ssize_t getline(char** line, size_t* size, FILE* file) {
    return __getdelim(line, size, '\n', file);
}
