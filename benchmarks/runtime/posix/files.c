// Files by name and by descriptor. Of what the host knows of a file, only its type, size and
// identity get through.
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>
#include <utime.h>

#include "linux.h"

REPLACEABLE int _stat(const char* path, struct stat* status) {
    _Alignas(8) uint32_t words[STATUS_WORDS] = {0};
    if (call(LINUX_STAT64, (long)path, (long)words, 0) < 0) {
        return -1;
    }
    const mode_t type = words[MODE_WORD] & S_IFMT;
    *status = (struct stat){
        .st_mode = type | (type == S_IFDIR ? 0755 : 0644),
        .st_size = type == S_IFREG ? (off_t)words[SIZE_WORD] : 0,
        .st_ino = words[NUMBER_WORD],
        .st_nlink = 1,
        .st_blksize = BUFSIZ,
    };
    return 0;
}

REPLACEABLE int lstat(const char* path, struct stat* status) { return _stat(path, status); }

REPLACEABLE int _unlink(const char* path) { return call(LINUX_UNLINK, (long)path, 0, 0); }

REPLACEABLE int remove(const char* path) {
    const int result = _unlink(path);
    return result < 0 && errno == EISDIR ? call(LINUX_RMDIR, (long)path, 0, 0) : result;
}

REPLACEABLE int rename(const char* from, const char* to) {
    return call(LINUX_RENAME, (long)from, (long)to, 0);
}

REPLACEABLE int _link(const char* from, const char* to) {
    (void)from;
    (void)to;
    return fail(EPERM);
}

REPLACEABLE int creat(const char* path, mode_t mode) {
    return open(path, O_WRONLY | O_CREAT | O_TRUNC, mode);
}

REPLACEABLE int dup(int fd) { return call(LINUX_DUP, fd, 0, 0); }

REPLACEABLE int dup2(int fd, int target) { return call(LINUX_DUP2, fd, target, 0); }

REPLACEABLE int ftruncate(int fd, off_t length) { return call(LINUX_FTRUNCATE, fd, length, 0); }

// Permissions and times are not kept, so setting them only checks that the file is there.
REPLACEABLE int chmod(const char* path, mode_t mode) {
    (void)mode;
    struct stat status;
    return _stat(path, &status);
}

REPLACEABLE int utime(const char* path, const struct utimbuf* times) {
    (void)times;
    return chmod(path, 0);
}

REPLACEABLE int fchmod(int fd, mode_t mode) {
    (void)mode;
    struct stat status;
    return fstat(fd, &status);
}

REPLACEABLE int fsync(int fd) { return fchmod(fd, 0); }
