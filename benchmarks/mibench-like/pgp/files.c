#include "files.h"

#include <stdlib.h>
#include <string.h>

#include "settings.h"

static struct {
    char name[16];
    bool in_use;
} temporaries[2];

static uint8_t buffer[DISK_BUFFER_BYTES];

enum { TEMPORARIES = sizeof temporaries / sizeof temporaries[0] };

void fail(const char* reason) {
    fprintf(stderr, "%s\n", reason);
    exit(1);
}

void burn(void* data, size_t count) {
    memset(data, 0, count);
    // NOLINTNEXTLINE(portability-no-assembler): an empty barrier, which C itself lacks
    __asm__ volatile("" : : "r"(data) : "memory");
}

void burn_stack(void) {
    uint8_t below[4096];
    burn(below, sizeof below);
}

void* allocate(size_t count) {
    void* memory = calloc(1, count);
    if (!memory) {
        fail("out of memory");
    }
    return memory;
}

bool file_exists(const char* name) {
    FILE* file = fopen(name, "rb");
    return file && fclose(file) == 0;
}

FILE* open_file(const char* name, const char* mode) {
    FILE* file = fopen(name, mode);
    if (!file) {
        fprintf(stderr, "%s: ", name);
        fail("cannot open it");
    }
    return file;
}

void close_file(FILE* file) {
    if (ferror(file) || fclose(file) != 0) {
        fail("cannot read or write a file");
    }
}

void read_bytes(FILE* in, void* data, size_t count) {
    if (fread(data, 1, count, in) != count) {
        fail("a file is cut short");
    }
}

void write_bytes(FILE* out, const void* data, size_t count) {
    if (fwrite(data, 1, count, out) != count) {
        fail("cannot write a file");
    }
}

size_t bytes_left(FILE* file) {
    const long here = ftell(file);
    const long end = fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
    if (here < 0 || end < here || fseek(file, here, SEEK_SET) != 0) {
        fail("cannot seek in a file");
    }
    return end - here;
}

void copy_bytes(FILE* in, FILE* out, size_t count) {
    while (count) {
        const size_t part = count < sizeof buffer ? count : sizeof buffer;
        read_bytes(in, buffer, part);
        write_bytes(out, buffer, part);
        count -= part;
    }
    burn(buffer, sizeof buffer);
}

const char* new_temporary(void) {
    for (int i = 0; i < TEMPORARIES; i++) {
        if (!temporaries[i].in_use) {
            temporaries[i].in_use = true;
            snprintf(temporaries[i].name, sizeof temporaries[i].name, "stage%02d.tmp", i);
            close_file(open_file(temporaries[i].name, "wb"));
            trace("made %s\n", temporaries[i].name);
            return temporaries[i].name;
        }
    }
    fail("too many temporary files");
}

void wipe_temporary(const char* name) {
    trace("wiping %s\n", name);
    burn(buffer, sizeof buffer);
    FILE* file = open_file(name, "r+b");
    for (size_t left = bytes_left(file); left;) {
        const size_t part = left < sizeof buffer ? left : sizeof buffer;
        write_bytes(file, buffer, part);
        left -= part;
    }
    close_file(file);
    // The runtime cannot remove a file.
    close_file(open_file(name, "wb"));
    for (int i = 0; i < TEMPORARIES; i++) {
        temporaries[i].in_use &= name != temporaries[i].name;
    }
}

void save_temporary(const char* name, const char* to) {
    trace("saving %s as %s\n", name, to);
    FILE* in = open_file(name, "rb");
    FILE* out = open_file(to, "wb");
    copy_bytes(in, out, bytes_left(in));
    close_file(in);
    close_file(out);
    wipe_temporary(name);
}
