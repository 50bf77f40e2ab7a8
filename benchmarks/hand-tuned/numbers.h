/* The files hold big-endian numbers, and the library takes little-endian words. */
#pragma once

#include "fields.h"
#include "p256-cortex-m4.h"

enum { NUMBER_BYTES = 32 };
typedef uint32_t Number[NUMBER_BYTES / 4];

static inline void read_number(Number number) {
    uint8_t bytes[NUMBER_BYTES];
    read_field(bytes, sizeof bytes);
    p256_convert_endianness(number, bytes, sizeof bytes);
}

static inline void write_number(const Number number) {
    uint8_t bytes[NUMBER_BYTES];
    p256_convert_endianness(bytes, number, sizeof bytes);
    write_field(bytes, sizeof bytes);
}
