// What newlib has, and picolibc 1.8 lacks. Each is weak, since a program may bring its own.
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../posix/linux.h"

enum { FIRST_BYTES = 128 };

// Permissions are not kept, so this only checks that the file is there.
REPLACEABLE int access(const char* path, int mode) {
    (void)mode;
    struct stat status;
    return stat(path, &status);
}

REPLACEABLE int fgetpos(FILE* file, fpos_t* position) {
    *position = ftell(file);
    return *position < 0 ? -1 : 0;
}

REPLACEABLE int fsetpos(FILE* file, fpos_t* position) {
    return fseek(file, (long)*position, SEEK_SET);
}

REPLACEABLE ssize_t __getdelim(char** line, size_t* size, int end, FILE* file) {
    size_t length = 0;
    for (int next = 0; (length == 0 || next != end) && (next = getc(file)) != EOF;) {
        if (!*line || length + 2 > *size) {
            const size_t larger = (2 * length) + FIRST_BYTES;
            char* moved = realloc(*line, larger);
            if (!moved) {
                return -1;
            }
            *line = moved;
            *size = larger;
        }
        (*line)[length++] = (char)next;
        (*line)[length] = '\0';
    }
    return length ? (ssize_t)length : -1;
}
