// What the shared runtime's getline and getdelim need, and picolibc lacks.
#include <stdio.h>
#include <stdlib.h>
#include <sys/types.h>

enum { FIRST_BYTES = 128 };

ssize_t __getdelim(char** line, size_t* size, int end, FILE* file) {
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
