#include "fields.h"

#include <fcntl.h>
#include <stdint.h>
#include <string.h>
#include <unistd.h>

void require(int condition, const char* complaint) {
    if (!condition) {
        write(STDERR_FILENO, complaint, strlen(complaint));
        write(STDERR_FILENO, "\n", 1);
        _exit(1);
    }
}

static void read_bytes(void* bytes, size_t size) {
    static int input = -1;
    if (input < 0) {
        input = open("input.bin", O_RDONLY);
        require(input >= 0, "cannot open input.bin");
    }
    require(size == 0 || read(input, bytes, size) == (ssize_t)size, "input.bin ends early");
}

static void write_bytes(const void* bytes, size_t size) {
    static int output = -1;
    if (output < 0) {
        output = open("output.bin", O_WRONLY | O_CREAT | O_TRUNC, 0644);
        require(output >= 0, "cannot create output.bin");
    }
    require(write(output, bytes, size) == (ssize_t)size, "cannot write output.bin");
}

size_t read_up_to(void* field, size_t capacity) {
    uint8_t length[2];
    read_bytes(length, sizeof length);
    const size_t size = ((size_t)length[0] << 8U) | length[1];
    require(size <= capacity, "a field of input.bin is too long");
    read_bytes(field, size);
    return size;
}

void read_field(void* field, size_t size) {
    require(read_up_to(field, size) == size, "a field of input.bin is too short");
}

void write_field(const void* field, size_t size) {
    const uint8_t length[2] = {(uint8_t)(size >> 8U), (uint8_t)size};
    write_bytes(length, sizeof length);
    write_bytes(field, size);
}

void write_verdict(int accepted) {
    const uint8_t verdict = accepted ? 1 : 0;
    write_field(&verdict, 1);
}
