// Making, entering and listing folders.
#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "linux.h"

enum { MAX_PATH_BYTES = 4096, LISTING_BYTES = 1024 };

// `struct dirent` has Linux's layout, so entries are handed out from where they were read.
struct pkbench_folder {
    int fd;
    long next, end;
    _Alignas(struct dirent) char listing[LISTING_BYTES + sizeof(struct dirent)];
};

REPLACEABLE int mkdir(const char* path, mode_t mode) {
    return call(LINUX_MKDIR, (long)path, (long)mode, 0);
}

REPLACEABLE int rmdir(const char* path) { return call(LINUX_RMDIR, (long)path, 0, 0); }

REPLACEABLE int chdir(const char* path) { return call(LINUX_CHDIR, (long)path, 0, 0); }

REPLACEABLE char* getcwd(char* buffer, size_t size) {
    size = buffer || size ? size : MAX_PATH_BYTES;
    char* path = buffer ? buffer : malloc(size);
    if (path && call(LINUX_GETCWD, (long)path, (long)size, 0) >= 0) {
        return path;
    }
    if (!buffer) {
        free(path);
    }
    return NULL;
}

REPLACEABLE DIR* opendir(const char* path) {
    struct stat status;
    if (stat(path, &status) < 0) {
        return NULL;
    }
    if (!S_ISDIR(status.st_mode)) {
        errno = ENOTDIR;
        return NULL;
    }
    DIR* folder = calloc(1, sizeof *folder);
    if (folder) {
        folder->fd = open(path, O_RDONLY);
        if (folder->fd >= 0) {
            return folder;
        }
    }
    free(folder);
    return NULL;
}

REPLACEABLE struct dirent* readdir(DIR* folder) {
    if (folder->next >= folder->end) {
        folder->next = 0;
        folder->end = call(LINUX_GETDENTS64, folder->fd, (long)folder->listing, LISTING_BYTES);
        if (folder->end <= 0) {
            return NULL;
        }
    }
    struct dirent* entry = (struct dirent*)(folder->listing + folder->next);
    folder->next += entry->d_reclen;
    return entry;
}

REPLACEABLE void rewinddir(DIR* folder) {
    lseek(folder->fd, 0, SEEK_SET);
    folder->next = folder->end = 0;
}

REPLACEABLE int closedir(DIR* folder) {
    const int result = close(folder->fd);
    free(folder);
    return result;
}
