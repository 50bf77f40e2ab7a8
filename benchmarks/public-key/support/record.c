#include "record.h"

#include <stdlib.h>

void fail(const char* reason) {
    fputs(reason, stderr);
    fputc('\n', stderr);
    exit(2);
}

FILE* open_file(const char* name, const char* mode) {
    FILE* file = fopen(name, mode);
    if (!file)
        fail("cannot open a file");
    return file;
}

void close_file(FILE* file) {
    if (ferror(file) || fclose(file) != 0)
        fail("cannot read or write a file");
}

static void expect(FILE* file, const char* text) {
    for (; *text; text++)
        if (fgetc(file) != *text)
            fail("a line is missing or out of order");
}

void read_integers(FILE* file, const char* label, int* values, int count) {
    char line[64];
    expect(file, label);
    expect(file, " = ");
    char* next = fgets(line, sizeof line, file);
    if (!next)
        fail("a value is missing");
    for (int i = 0; i < count; i++)
        values[i] = (int)strtol(next, &next, 10);
}

int start_miracl(FILE* file) {
    int bits;
    read_integers(file, "bits", &bits, 1);
    // Base 16 packs into full 32-bit words, so hexadecimal text needs no conversion of base.
    mirsys((bits + 3) / 4, 16);
    return bits;
}

big read_number(FILE* file, const char* label) {
    big value = mirvar(0);
    expect(file, label);
    expect(file, " = ");
    innum(value, file);
    return value;
}

void write_number(FILE* file, const char* label, big value) {
    fputs(label, file);
    fputs(" = ", file);
    otnum(value, file);
}
