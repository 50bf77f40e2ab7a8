#include "codes.h"

#include <stdbool.h>
#include <string.h>

const uint8_t HEADER_ORDER[HEADER_SYMBOLS] = {16, 17, 18, 0, 8,  7, 9,  6, 10, 5,
                                              11, 4,  12, 3, 13, 2, 14, 1, 15};

struct range length_range(unsigned symbol) {
    const unsigned index = symbol - FIRST_LENGTH;
    if (index < 4 || symbol == LONGEST_LENGTH) {
        return (struct range){index < 4 ? MIN_MATCH + index : MAX_MATCH, 0};
    }
    const unsigned extra_bits = index / 4 - 1;
    return (struct range){MIN_MATCH + ((4 + index % 4) << extra_bits), extra_bits};
}

struct range distance_range(unsigned symbol) {
    if (symbol < 2) {
        return (struct range){1 + symbol, 0};
    }
    const unsigned extra_bits = symbol / 2 - 1;
    return (struct range){1 + ((2 + symbol % 2) << extra_bits), extra_bits};
}

void fixed_lengths(uint8_t literals[LITERAL_SYMBOLS], uint8_t distances[DISTANCE_SYMBOLS]) {
    memset(literals, 8, LITERAL_SYMBOLS);
    memset(literals + 144, 9, 256 - 144);
    memset(literals + 256, 7, 280 - 256);
    memset(distances, 5, DISTANCE_SYMBOLS);
}

struct node {
    uint16_t weight, symbol, parent, depth;
};

// Sorts the symbols that occur by weight. A code needs two, so the first two always count.
static unsigned make_leaves(const uint16_t* counts, unsigned symbols, unsigned flattening,
                            struct node* leaves) {
    unsigned size = 0;
    for (unsigned symbol = 0; symbol < symbols; symbol++) {
        if (counts[symbol] || symbol < 2) {
            const struct node leaf = {.weight = (counts[symbol] >> flattening) + 1,
                                      .symbol = symbol};
            unsigned place = size++;
            for (; place > 0 && leaves[place - 1].weight > leaf.weight; place--) {
                leaves[place] = leaves[place - 1];
            }
            leaves[place] = leaf;
        }
    }
    return size;
}

// Joins are made in order of weight, so the lightest node is the next leaf or the next join.
// Gives the tree's depth.
static unsigned grow_tree(struct node* nodes, unsigned leaves) {
    const unsigned root = 2 * leaves - 2;
    for (unsigned made = leaves, leaf = 0, join = leaves; made <= root; made++) {
        nodes[made] = (struct node){0};
        for (int side = 0; side < 2; side++) {
            const bool take_leaf =
                leaf < leaves && (join == made || nodes[leaf].weight <= nodes[join].weight);
            struct node* child = &nodes[take_leaf ? leaf++ : join++];
            child->parent = made;
            nodes[made].weight += child->weight;
        }
    }
    for (unsigned i = root; i-- > 0;) {
        nodes[i].depth = nodes[nodes[i].parent].depth + 1;
    }
    return nodes[0].depth;
}

void choose_lengths(const uint16_t* counts, unsigned symbols, unsigned most_bits,
                    uint8_t* lengths) {
    static struct node nodes[2 * LITERAL_SYMBOLS];
    unsigned leaves = 0;
    // Halving the counts makes them more alike, and so the tree shallower.
    unsigned flattening = 0;
    do {
        leaves = make_leaves(counts, symbols, flattening++, nodes);
    } while (grow_tree(nodes, leaves) > most_bits);
    memset(lengths, 0, symbols);
    for (unsigned i = 0; i < leaves; i++) {
        lengths[nodes[i].symbol] = nodes[i].depth;
    }
}

void assign_words(const uint8_t* lengths, unsigned symbols, uint16_t* words) {
    unsigned of_length[MAX_CODE_BITS + 1] = {0};
    unsigned next[MAX_CODE_BITS + 1] = {0};
    for (unsigned symbol = 0; symbol < symbols; symbol++) {
        of_length[lengths[symbol]]++;
    }
    for (unsigned bits = 2; bits <= MAX_CODE_BITS; bits++) {
        next[bits] = 2 * (next[bits - 1] + of_length[bits - 1]);
    }
    for (unsigned symbol = 0; symbol < symbols; symbol++) {
        const unsigned word = next[lengths[symbol]]++;
        words[symbol] = 0;
        for (unsigned bit = 0; bit < lengths[symbol]; bit++) {
            words[symbol] = words[symbol] << 1 | (word >> bit & 1);
        }
    }
}
