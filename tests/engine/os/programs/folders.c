// Folders, paths and what is known about files. Nothing printed depends on the host.
#define _GNU_SOURCE
#define _FILE_OFFSET_BITS 64
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/select.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/wait.h>
#include <unistd.h>
#include <utime.h>

#define SHOW(call) show(#call, (long long)(call))

static void show(const char* call, long long result) {
    printf("%s = %lld, errno %d\n", call, result, result == -1 ? errno : 0);
}

static int put(const char* path) {
    const int fd = creat(path, 0666);
    return fd < 0 ? fd : (int)write(fd, path, strlen(path)) + close(fd);
}

static void list(const char* path) {
    struct dirent** entries;
    const int count = scandir(path, &entries, NULL, alphasort);
    for (int i = 0; i < count; i++) {
        printf("%s: %s %d\n", path, entries[i]->d_name, entries[i]->d_type);
    }
}

static void paths(void) {
    char start[4096];
    char now[4096];
    SHOW(mkdir("a", 0777) + mkdir("a/b/", 0777) + mkdir("empty", 0777));
    SHOW(mkdir("a", 0777));
    SHOW(mkdir("no/b", 0777));
    SHOW(put("a//./b/../f") + put("a/b/g"));
    SHOW(put("a/f/g"));
    SHOW(put("a/b"));
    SHOW(put("a/new/"));
    SHOW(open("a/f/", O_RDONLY));
    SHOW(open("no/../input.txt", O_RDONLY));
    SHOW(open("", O_RDONLY));
    SHOW(open("a/f", O_RDONLY | O_DIRECTORY));
    SHOW(read(open("a", O_RDONLY), now, 1));
    SHOW(getcwd(start, sizeof start) != NULL);
    SHOW(getcwd(now, 2) == NULL && errno == ERANGE);
    SHOW(chdir("a/f"));
    SHOW(chdir("a/b") + access("../f", R_OK));
    SHOW(rename("../../a", "../../moved"));
    puts(getcwd(now, sizeof now) + strlen(start));
    puts(realpath("../b/./g", now) + strlen(start));
    SHOW(chdir(start));
    const int folder = open("moved", O_RDONLY | O_DIRECTORY);
    SHOW(faccessat(folder, "b/g", R_OK, 0));
    SHOW(mkdirat(folder, "c", 0777) + renameat(folder, "f", folder, "c/f"));
    SHOW(rename("moved", "moved/b/inside"));
    SHOW(rename("moved/b", "moved/c"));
    SHOW(rename("moved/b/g", "moved/c"));
    SHOW(rmdir("moved/b"));
    SHOW(rmdir("input.txt"));
    SHOW(unlink("moved/b"));
    SHOW(remove("moved/b/g") + remove("moved/b"));
    list("moved");
}

// More entries than one call returns, removed while they are being read.
static void many(void) {
    char name[200];
    int removed = 0;
    mkdir("many", 0777);
    for (int i = 0; i < 400; i++) {
        snprintf(name, sizeof name, "many/%0150d", i);
        put(name);
    }
    DIR* folder = opendir("many");
    for (const struct dirent* entry; (entry = readdir(folder));) {
        removed += unlinkat(dirfd(folder), entry->d_name, 0) == 0;
    }
    SHOW(removed);
    SHOW(rmdir("many"));
}

static void small_calls(void) {
    struct stat status;
    struct statvfs space;
    struct pollfd polled[] = {{0, POLLIN, 0}, {1, POLLOUT, 0}, {99, 0, 0}, {-1, POLLIN, 0}};
    fd_set set;
    umask(027);
    SHOW(put("masked") + stat("masked", &status));
    SHOW(status.st_mode);
    SHOW(chmod("masked", 0604) + utime("masked", &(struct utimbuf){5, 1234}));
    SHOW(stat("masked", &status) + status.st_mode + status.st_mtime);
    SHOW(truncate("masked", 2));
    SHOW(utime("absent", NULL));
    SHOW(stat("moved", &status) + S_ISDIR(status.st_mode));
    SHOW(statvfs(".", &space) == 0 && space.f_bavail > 0 && space.f_namemax == 255);
    SHOW(poll(polled, 4, -1));
    printf("%x %x %x %x\n", polled[0].revents, polled[1].revents, polled[2].revents,
           polled[3].revents);
    FD_ZERO(&set);
    FD_SET(0, &set);
    SHOW(select(1, &set, NULL, NULL, NULL));
    SHOW(flock(0, LOCK_EX));
    SHOW(wait(NULL));
    FILE* scratch = tmpfile();
    SHOW(fputs("text", scratch) >= 0 && fseek(scratch, 1, SEEK_SET) == 0 ? fgetc(scratch) : 0);
}

int main(void) {
    paths();
    many();
    small_calls();
    return 0;
}
