// newlib's system interface on six Linux EABI calls. All else is answered here, the same way on
// every host, so that no count depends on a terminal, a file system or a clock. Users'
// programs are built with PKBENCH_POSIX, and get fuller answers from posix/.
#include <errno.h>
#include <fcntl.h>
#include <stddef.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/times.h>
#include <unistd.h>

enum {
    LINUX_EXIT = 1,
    LINUX_READ = 3,
    LINUX_WRITE = 4,
    LINUX_OPEN = 5,
    LINUX_CLOSE = 6,
};
enum { LINUX_O_CREAT = 0x40, LINUX_O_EXCL = 0x80, LINUX_O_TRUNC = 0x200, LINUX_O_APPEND = 0x400 };

extern char __heap_start[], __heap_end[];

long pkbench_linux_call(long a, long b, long c, long number);
long pkbench_linux_seek(long fd, long offset, long whence);

static int fail(int error) {
    errno = error;
    return -1;
}

// Linux and newlib number the common errors, those up to ERANGE, alike.
static long call(long a, long b, long c, long number) {
    const long result = pkbench_linux_call(a, b, c, number);
    return result < 0 ? fail(-result) : result;
}

// The standard streams always look like pipes, whatever the host has connected to them.
static int is_standard_stream(int fd) { return (unsigned)fd <= STDERR_FILENO; }

void _exit(int status) {
    for (;;) {
        pkbench_linux_call(status, 0, 0, LINUX_EXIT);
    }
}

int _read(int fd, void* data, size_t count) {
    return call(fd, (long)data, (long)count, LINUX_READ);
}

int _write(int fd, const void* data, size_t count) {
    return call(fd, (long)data, (long)count, LINUX_WRITE);
}

int _open(const char* path, int flags, int mode) {
    const int linux_flags = (flags & O_ACCMODE) | (flags & O_CREAT ? LINUX_O_CREAT : 0) |
                            (flags & O_EXCL ? LINUX_O_EXCL : 0) |
                            (flags & O_TRUNC ? LINUX_O_TRUNC : 0) |
                            (flags & O_APPEND ? LINUX_O_APPEND : 0);
    return call((long)path, linux_flags, mode, LINUX_OPEN);
}

int _close(int fd) { return is_standard_stream(fd) ? 0 : call(fd, 0, 0, LINUX_CLOSE); }

off_t _lseek(int fd, off_t offset, int whence) {
    const long result = is_standard_stream(fd) ? -ESPIPE : pkbench_linux_seek(fd, offset, whence);
    return result < 0 ? fail(-result) : result;
}

int _fstat(int fd, struct stat* status) {
    *status = (struct stat){.st_mode = S_IFIFO};
    if (is_standard_stream(fd)) {
        return 0;
    }
    const off_t position = _lseek(fd, 0, SEEK_CUR);
    if (position < 0) {
        return -1;
    }
    status->st_mode = S_IFREG | S_IRUSR | S_IWUSR;
    status->st_size = _lseek(fd, 0, SEEK_END);
    _lseek(fd, position, SEEK_SET);
    return 0;
}

#ifndef PKBENCH_POSIX
int _stat(const char* path, struct stat* status) {
    const int fd = _open(path, O_RDONLY, 0);
    if (fd < 0) {
        return -1;
    }
    const int result = _fstat(fd, status);
    _close(fd);
    return result;
}
#endif

void* _sbrk(ptrdiff_t increment) {
    static const char message[] = "pkbench: the heap is full; raise heap_bytes in the manifest"
#ifdef PKBENCH_POSIX
                                  ", or give pkbench cc -Wl,--defsym=__heap_bytes=256M"
#endif
                                  "\n";
    static char* top = __heap_start;
    // NOLINTNEXTLINE(clang-analyzer-security.PointerSub): the linker script makes them one area
    if (increment > __heap_end - top) {
        _write(STDERR_FILENO, message, sizeof message - 1);
        return (void*)fail(ENOMEM); // NOLINT(performance-no-int-to-ptr): sbrk's way to fail
    }
    top += increment;
    return top - increment;
}

int _isatty(int fd) {
    (void)fd;
    errno = ENOTTY;
    return 0;
}

#ifndef PKBENCH_POSIX
// Time stands still at the epoch.
int _gettimeofday(struct timeval* now, void* zone) {
    (void)zone;
    if (now) {
        *now = (struct timeval){0};
    }
    return 0;
}

clock_t _times(struct tms* used) {
    *used = (struct tms){0};
    return 0;
}

int _getpid(void) { return 1; }

// abort() and raise() end the program with the status that a shell would report.
int _kill(int pid, int signal) {
    (void)pid;
    _exit(128 + signal);
}

int _unlink(const char* path) {
    (void)path;
    return fail(ENOSYS);
}

int _link(const char* from, const char* to) {
    (void)from;
    (void)to;
    return fail(ENOSYS);
}
#endif
