// Decodes through tables that are indexed by the next bits of the input.
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "codes.h"
#include "files.h"
#include "zip.h"

struct inflater {
    FILE *in, *out;
    uint32_t pending;
    // A look-up may see past the input's end, where `missing` of the pending bits are made up.
    unsigned count, missing;
    size_t written;
    uint8_t window[WINDOW_BYTES];
};

struct entry {
    uint16_t symbol, bits;
};

struct table {
    unsigned bits;
    struct entry* entries;
};

static void require(bool is_sound) {
    if (!is_sound) {
        fail("the compressed data is damaged");
    }
}

static unsigned peek_bits(struct inflater* state, unsigned count) {
    for (; state->count < count; state->count += 8) {
        const int byte = fgetc(state->in);
        state->missing += byte == EOF ? 8 : 0;
        state->pending |= (uint32_t)(uint8_t)byte << state->count;
    }
    return state->pending & ((1U << count) - 1);
}

static unsigned take_bits(struct inflater* state, unsigned count) {
    const unsigned value = peek_bits(state, count);
    state->pending >>= count;
    state->count -= count;
    require(state->count >= state->missing);
    return value;
}

static struct table make_table(const uint8_t* lengths, unsigned symbols) {
    struct table table = {0};
    for (unsigned symbol = 0; symbol < symbols; symbol++) {
        table.bits = lengths[symbol] > table.bits ? lengths[symbol] : table.bits;
    }
    table.entries = allocate(sizeof *table.entries << table.bits);
    uint16_t words[LITERAL_SYMBOLS];
    assign_words(lengths, symbols, words);
    for (unsigned symbol = 0; symbol < symbols; symbol++) {
        const unsigned bits = lengths[symbol];
        for (unsigned i = words[symbol]; bits && i < 1U << table.bits; i += 1U << bits) {
            table.entries[i] = (struct entry){symbol, bits};
        }
    }
    return table;
}

static unsigned take_symbol(struct inflater* state, struct table table) {
    const struct entry entry = table.entries[peek_bits(state, table.bits)];
    require(entry.bits > 0);
    take_bits(state, entry.bits);
    return entry.symbol;
}

static unsigned take_in_range(struct inflater* state, struct range range) {
    return range.first + take_bits(state, range.extra_bits);
}

static void put_byte(struct inflater* state, uint8_t byte) {
    state->window[state->written++ % WINDOW_BYTES] = byte;
    if (state->written % WINDOW_BYTES == 0) {
        write_bytes(state->out, state->window, WINDOW_BYTES);
    }
}

static void copy_stored(struct inflater* state) {
    take_bits(state, state->count % 8);
    unsigned left = take_bits(state, 16);
    require((left ^ take_bits(state, 16)) == UINT16_MAX);
    while (left--) {
        put_byte(state, take_bits(state, 8));
    }
}

static void take_lengths(struct inflater* state, uint8_t* literals, uint8_t* distances) {
    static const struct range runs[] = {{3, 2}, {3, 3}, {11, 7}};
    const unsigned literal_count = FIRST_LENGTH + take_bits(state, 5);
    const unsigned total = literal_count + 1 + take_bits(state, 5);
    const unsigned header_count = 4 + take_bits(state, 4);
    uint8_t lengths[LITERAL_SYMBOLS + DISTANCE_SYMBOLS] = {0};
    for (unsigned i = 0; i < header_count; i++) {
        lengths[HEADER_ORDER[i]] = take_bits(state, 3);
    }
    const struct table header = make_table(lengths, HEADER_SYMBOLS);
    for (unsigned i = 0; i < total;) {
        const unsigned symbol = take_symbol(state, header);
        if (symbol < REPEAT_LAST) {
            lengths[i++] = symbol;
        } else {
            const unsigned run = take_in_range(state, runs[symbol - REPEAT_LAST]);
            require(i + run <= total && (i > 0 || symbol != REPEAT_LAST));
            memset(lengths + i, symbol == REPEAT_LAST ? lengths[i - 1] : 0, run);
            i += run;
        }
    }
    free(header.entries);
    memcpy(literals, lengths, literal_count);
    memcpy(distances, lengths + literal_count, total - literal_count);
}

static void decode_block(struct inflater* state, unsigned type) {
    uint8_t literal_lengths[LITERAL_SYMBOLS] = {0};
    uint8_t distance_lengths[DISTANCE_SYMBOLS] = {0};
    if (type == FIXED_BLOCK) {
        fixed_lengths(literal_lengths, distance_lengths);
    } else {
        require(type == DYNAMIC_BLOCK);
        take_lengths(state, literal_lengths, distance_lengths);
    }
    const struct table literals = make_table(literal_lengths, LITERAL_SYMBOLS);
    const struct table distances = make_table(distance_lengths, DISTANCE_SYMBOLS);
    for (unsigned symbol = 0; (symbol = take_symbol(state, literals)) != END_OF_BLOCK;) {
        if (symbol < END_OF_BLOCK) {
            put_byte(state, symbol);
            continue;
        }
        require(symbol <= LONGEST_LENGTH);
        unsigned length = take_in_range(state, length_range(symbol));
        const unsigned back = take_in_range(state, distance_range(take_symbol(state, distances)));
        require(back <= WINDOW_BYTES && back <= state->written);
        while (length--) {
            put_byte(state, state->window[(state->written - back) % WINDOW_BYTES]);
        }
    }
    free(literals.entries);
    free(distances.entries);
}

void inflate(FILE* in, FILE* out) {
    struct inflater* state = allocate(sizeof *state);
    state->in = in;
    state->out = out;
    for (bool is_last = false; !is_last;) {
        is_last = take_bits(state, 1);
        const unsigned type = take_bits(state, 2);
        if (type == STORED_BLOCK) {
            copy_stored(state);
        } else {
            decode_block(state, type);
        }
    }
    write_bytes(out, state->window, state->written % WINDOW_BYTES);
    burn(state, sizeof *state);
    free(state);
}
