// Writing one block of DEFLATE, in the fixed codes or its own, whichever is shorter.
#ifndef BLOCK_H
#define BLOCK_H

#include <stdbool.h>
#include <stdio.h>

#include "codes.h"

struct bit_writer {
    FILE* out;
    uint32_t pending;
    unsigned count;
};

// Each item is a literal byte, at distance 0, or else a match's length less MIN_MATCH.
struct block {
    unsigned size;
    uint16_t distances[WINDOW_BYTES];
    uint8_t values[WINDOW_BYTES];
};

void write_block(struct bit_writer* writer, const struct block* block, bool is_last);

#endif
