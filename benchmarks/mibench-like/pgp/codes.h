// The alphabets and Huffman codes that DEFLATE's two directions share.
#ifndef CODES_H
#define CODES_H

#include <stdint.h>

enum { WINDOW_BYTES = 8192, MIN_MATCH = 3, MAX_MATCH = 258, MAX_CODE_BITS = 15 };
enum { END_OF_BLOCK = 256, FIRST_LENGTH = 257, LONGEST_LENGTH = 285 };
enum { LITERAL_SYMBOLS = 288, DISTANCE_SYMBOLS = 32, HEADER_SYMBOLS = 19 };
enum { STORED_BLOCK, FIXED_BLOCK, DYNAMIC_BLOCK };
// In a dynamic block's header, the symbols that follow the code lengths 0 to 15.
enum { REPEAT_LAST = 16, FEW_ZEROS = 17, MANY_ZEROS = 18 };

// The order in which a dynamic block gives the lengths of its header's own code.
extern const uint8_t HEADER_ORDER[HEADER_SYMBOLS];

// A symbol stands for `first` plus the value of the extra bits that follow it.
struct range {
    unsigned first, extra_bits;
};

struct range length_range(unsigned symbol);
struct range distance_range(unsigned symbol);

void fixed_lengths(uint8_t literals[LITERAL_SYMBOLS], uint8_t distances[DISTANCE_SYMBOLS]);
// The lengths of a Huffman code for these counts, none above `most_bits`.
void choose_lengths(const uint16_t* counts, unsigned symbols, unsigned most_bits, uint8_t* lengths);
// The canonical code of these lengths, with each word's first bit lowest.
void assign_words(const uint8_t* lengths, unsigned symbols, uint16_t* words);

#endif
