// Finds repeated strings through chains of the places whose first three bytes hash alike.
#include <stdlib.h>
#include <string.h>

#include "block.h"
#include "files.h"
#include "zip.h"

enum { HASH_BITS = 14, HASHES = 1 << HASH_BITS, MAX_TRIES = 128 };

// A block's bytes fill the window's upper half, and the block before it is in the lower half.
// Place 0 ends a chain.
struct deflater {
    uint8_t window[2 * WINDOW_BYTES];
    uint16_t latest[HASHES];
    uint16_t earlier[WINDOW_BYTES];
    struct block block;
};

struct match {
    unsigned length, distance;
};

static uint16_t* chain_of(struct deflater* state, unsigned place) {
    const uint8_t* bytes = state->window + place;
    return &state->latest[(bytes[0] << 10 ^ bytes[1] << 5 ^ bytes[2]) % HASHES];
}

static struct match longest_match(struct deflater* state, unsigned place, unsigned end) {
    const unsigned most = end - place < MAX_MATCH ? end - place : MAX_MATCH;
    struct match best = {1, 0};
    unsigned other = most >= MIN_MATCH ? *chain_of(state, place) : 0;
    for (int tries = 0; other && place - other < WINDOW_BYTES && tries < MAX_TRIES; tries++) {
        unsigned length = 0;
        while (length < most && state->window[other + length] == state->window[place + length]) {
            length++;
        }
        if (length >= MIN_MATCH && length > best.length) {
            best = (struct match){length, place - other};
        }
        other = state->earlier[other % WINDOW_BYTES];
    }
    return best;
}

static void find_matches(struct deflater* state, unsigned end) {
    struct block* block = &state->block;
    block->size = 0;
    for (unsigned place = WINDOW_BYTES; place < end;) {
        const struct match match = longest_match(state, place, end);
        block->distances[block->size] = match.distance;
        block->values[block->size++] =
            match.distance ? match.length - MIN_MATCH : state->window[place];
        for (const unsigned next = place + match.length; place < next; place++) {
            if (place + MIN_MATCH <= end) {
                uint16_t* chain = chain_of(state, place);
                state->earlier[place % WINDOW_BYTES] = *chain;
                *chain = place;
            }
        }
    }
}

static void move_down(uint16_t* places, unsigned count) {
    for (unsigned i = 0; i < count; i++) {
        places[i] = places[i] > WINDOW_BYTES ? places[i] - WINDOW_BYTES : 0;
    }
}

void deflate(FILE* in, FILE* out) {
    struct deflater* state = allocate(sizeof *state);
    struct bit_writer writer = {.out = out};
    for (;;) {
        const size_t count = fread(state->window + WINDOW_BYTES, 1, WINDOW_BYTES, in);
        find_matches(state, WINDOW_BYTES + count);
        write_block(&writer, &state->block, count < WINDOW_BYTES);
        if (count < WINDOW_BYTES) {
            break;
        }
        memcpy(state->window, state->window + WINDOW_BYTES, WINDOW_BYTES);
        move_down(state->latest, HASHES);
        move_down(state->earlier, WINDOW_BYTES);
    }
    free(state);
}
