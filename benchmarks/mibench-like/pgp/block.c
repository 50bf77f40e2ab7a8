#include "block.h"

// Literals and lengths, and then distances, are numbered here as one alphabet.
enum { SYMBOLS = LITERAL_SYMBOLS + DISTANCE_SYMBOLS, USED_LITERALS = 286, USED_DISTANCES = 30 };
enum { HEADER_CODE_BITS = 7, HEADER_COUNT_BITS = 14 };

static void put_bits(struct bit_writer* writer, uint32_t value, unsigned count) {
    writer->pending |= value << writer->count;
    for (writer->count += count; writer->count >= 8; writer->count -= 8) {
        putc((uint8_t)writer->pending, writer->out);
        writer->pending >>= 8;
    }
}

static unsigned length_symbol(unsigned length) {
    unsigned symbol = FIRST_LENGTH;
    while (symbol < LONGEST_LENGTH && length_range(symbol + 1).first <= length) {
        symbol++;
    }
    return symbol;
}

static unsigned distance_symbol(unsigned distance) {
    unsigned symbol = 0;
    while (distance_range(symbol + 1).first <= distance) {
        symbol++;
    }
    return symbol;
}

static void count_symbols(const struct block* block, uint16_t counts[SYMBOLS]) {
    for (unsigned i = 0; i < block->size; i++) {
        if (block->distances[i]) {
            counts[length_symbol(block->values[i] + MIN_MATCH)]++;
            counts[LITERAL_SYMBOLS + distance_symbol(block->distances[i])]++;
        } else {
            counts[block->values[i]]++;
        }
    }
    counts[END_OF_BLOCK]++;
}

static unsigned total_bits(const uint16_t* counts, const uint8_t* lengths, unsigned symbols) {
    unsigned bits = 0;
    for (unsigned symbol = 0; symbol < symbols; symbol++) {
        bits += counts[symbol] * lengths[symbol];
    }
    return bits;
}

static bool is_used(unsigned symbol) {
    return symbol < USED_LITERALS ||
           (symbol >= LITERAL_SYMBOLS && symbol < LITERAL_SYMBOLS + USED_DISTANCES);
}

// Chooses the code in which the header gives `lengths`, and gives the header's size in bits.
static unsigned plan_header(const uint8_t lengths[SYMBOLS], uint8_t code[HEADER_SYMBOLS]) {
    uint16_t counts[HEADER_SYMBOLS] = {0};
    for (unsigned symbol = 0; symbol < SYMBOLS; symbol++) {
        counts[lengths[symbol]] += is_used(symbol);
    }
    choose_lengths(counts, HEADER_SYMBOLS, HEADER_CODE_BITS, code);
    return HEADER_COUNT_BITS + 3 * HEADER_SYMBOLS + total_bits(counts, code, HEADER_SYMBOLS);
}

static void put_header(struct bit_writer* writer, const uint8_t lengths[SYMBOLS],
                       const uint8_t code[HEADER_SYMBOLS]) {
    put_bits(writer, USED_LITERALS - FIRST_LENGTH, 5);
    put_bits(writer, USED_DISTANCES - 1, 5);
    put_bits(writer, HEADER_SYMBOLS - 4, 4);
    for (unsigned i = 0; i < HEADER_SYMBOLS; i++) {
        put_bits(writer, code[HEADER_ORDER[i]], 3);
    }
    uint16_t words[HEADER_SYMBOLS];
    assign_words(code, HEADER_SYMBOLS, words);
    for (unsigned symbol = 0; symbol < SYMBOLS; symbol++) {
        if (is_used(symbol)) {
            put_bits(writer, words[lengths[symbol]], code[lengths[symbol]]);
        }
    }
}

static void put_items(struct bit_writer* writer, const struct block* block,
                      const uint8_t lengths[SYMBOLS]) {
    uint16_t words[SYMBOLS];
    assign_words(lengths, LITERAL_SYMBOLS, words);
    assign_words(lengths + LITERAL_SYMBOLS, DISTANCE_SYMBOLS, words + LITERAL_SYMBOLS);
    for (unsigned i = 0; i < block->size; i++) {
        const unsigned value = block->values[i];
        const unsigned distance = block->distances[i];
        unsigned symbol = distance ? length_symbol(value + MIN_MATCH) : value;
        put_bits(writer, words[symbol], lengths[symbol]);
        if (distance) {
            struct range range = length_range(symbol);
            put_bits(writer, value + MIN_MATCH - range.first, range.extra_bits);
            symbol = distance_symbol(distance);
            range = distance_range(symbol);
            put_bits(writer, words[LITERAL_SYMBOLS + symbol], lengths[LITERAL_SYMBOLS + symbol]);
            put_bits(writer, distance - range.first, range.extra_bits);
        }
    }
    put_bits(writer, words[END_OF_BLOCK], lengths[END_OF_BLOCK]);
}

void write_block(struct bit_writer* writer, const struct block* block, bool is_last) {
    uint16_t counts[SYMBOLS] = {0};
    uint8_t fixed[SYMBOLS];
    uint8_t own[SYMBOLS];
    uint8_t header_code[HEADER_SYMBOLS];
    count_symbols(block, counts);
    fixed_lengths(fixed, fixed + LITERAL_SYMBOLS);
    choose_lengths(counts, LITERAL_SYMBOLS, MAX_CODE_BITS, own);
    choose_lengths(counts + LITERAL_SYMBOLS, DISTANCE_SYMBOLS, MAX_CODE_BITS,
                   own + LITERAL_SYMBOLS);
    const unsigned own_bits = plan_header(own, header_code) + total_bits(counts, own, SYMBOLS);
    const bool is_dynamic = own_bits < total_bits(counts, fixed, SYMBOLS);

    put_bits(writer, is_last, 1);
    put_bits(writer, is_dynamic ? DYNAMIC_BLOCK : FIXED_BLOCK, 2);
    if (is_dynamic) {
        put_header(writer, own, header_code);
    }
    put_items(writer, block, is_dynamic ? own : fixed);
    if (is_last) {
        put_bits(writer, 0, (8 - writer->count) % 8);
    }
}
