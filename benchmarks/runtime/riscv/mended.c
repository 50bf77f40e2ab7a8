// Where picolibc 1.8's streams depart from the C standard, and would give a program wrong data.
#include <fcntl.h>
#include <stdio.h>
#include <string.h>

// Its own loses a last line that has no newline. This one is linked in its place.
__attribute__((weak)) char* fgets(char* line, int size, FILE* file) {
    int length = 0;
    for (int next = 0; length + 1 < size && next != '\n' && (next = getc(file)) != EOF;) {
        line[length++] = (char)next;
    }
    if (length == 0 && size != 1) {
        return NULL;
    }
    line[length] = '\0';
    return line;
}

// The link wraps the rest.
int __real___posix_sflags(const char* mode, int* open_flags);
long __real_ftell(FILE* file);
int __real_fseek(FILE* file, long offset, int whence);
int __real_setvbuf(FILE* file, char* buffer, int mode, size_t size);

// It ignores the x of a mode, and so would empty the file that this is meant to protect.
int __wrap___posix_sflags(const char* mode, int* open_flags) {
    const int stream_flags = __real___posix_sflags(mode, open_flags);
    *open_flags |= strchr(mode, 'x') ? O_EXCL : 0;
    return stream_flags;
}

// Its position leaves out a character that ungetc or scanf has put back.
long __wrap_ftell(FILE* file) {
    const long position = __real_ftell(file);
    return position > 0 && file->unget ? position - 1 : position;
}

int __wrap_fseek(FILE* file, long offset, int whence) {
    return __real_fseek(file, whence == SEEK_CUR && file->unget ? offset - 1 : offset, whence);
}

// It takes a size of 0 literally, and could then read nothing.
int __wrap_setvbuf(FILE* file, char* buffer, int mode, size_t size) {
    return __real_setvbuf(file, size ? buffer : NULL, mode, size ? size : BUFSIZ);
}
