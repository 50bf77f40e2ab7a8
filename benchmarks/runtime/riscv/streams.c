// The standard streams, which picolibc leaves to the system. It also keeps no list of open files,
// so it would lose what a program has not flushed when it exits. The link wraps some of its
// functions to keep one here.
#include <stdio-bufio.h>
#include <stdlib.h>
#include <unistd.h>

enum { BUFFER_BYTES = 1024, STANDARD_STREAMS = 3 };

#define STANDARD(fd, direction, flags)                                                             \
    FDEV_SETUP_BUFIO(fd, buffers[fd], BUFFER_BYTES, read, write, lseek, close, direction, flags)

static char buffers[STANDARD_STREAMS][BUFFER_BYTES];
static struct __file_bufio standard[STANDARD_STREAMS] = {
    STANDARD(STDIN_FILENO, __SRD, 0),
    STANDARD(STDOUT_FILENO, __SWR, 0),
    STANDARD(STDERR_FILENO, __SWR, __BLBF),
};

FILE* const stdin = (FILE*)&standard[STDIN_FILENO];
FILE* const stdout = (FILE*)&standard[STDOUT_FILENO];
FILE* const stderr = (FILE*)&standard[STDERR_FILENO];

static struct open_file {
    FILE* file;
    struct open_file* next;
}* open_files;

FILE* __real_fdopen(int fd, const char* mode);
int __real_fclose(FILE* file);
int __real_fflush(FILE* file);

FILE* __wrap_fdopen(int fd, const char* mode) {
    struct open_file* entry = malloc(sizeof *entry);
    FILE* file = entry ? __real_fdopen(fd, mode) : NULL;
    if (!file) {
        free(entry);
        return NULL;
    }
    *entry = (struct open_file){file, open_files};
    open_files = entry;
    return file;
}

// picolibc would free a standard stream.
int __wrap_fclose(FILE* file) {
    if (file == stdin || file == stdout || file == stderr) {
        return __real_fflush(file);
    }
    for (struct open_file** link = &open_files; *link; link = &(*link)->next) {
        if ((*link)->file == file) {
            struct open_file* entry = *link;
            *link = entry->next;
            free(entry);
            break;
        }
    }
    return __real_fclose(file);
}

int __wrap_fflush(FILE* file) {
    if (file) {
        return __real_fflush(file);
    }
    int result = __real_fflush(stdout) | __real_fflush(stderr);
    for (const struct open_file* entry = open_files; entry; entry = entry->next) {
        result |= entry->file->flags & __SWR ? __real_fflush(entry->file) : 0;
    }
    return result;
}

// The lowest priority that is not reserved runs after the program's own destructors.
__attribute__((destructor(101))) static void flush_at_exit(void) { __wrap_fflush(NULL); }
