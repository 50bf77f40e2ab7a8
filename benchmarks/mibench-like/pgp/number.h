// Unsigned integers in 16-bit digits, whose products fit a 32-bit word as portable C of PGP's
// time required. A result may be one of the operands.
#ifndef NUMBER_H
#define NUMBER_H

#include <stddef.h>
#include <stdint.h>

enum { DIGIT_BITS = 16, MAX_KEY_BYTES = 256, MAX_DIGITS = MAX_KEY_BYTES + 2 };

// Least significant digit first, with no leading zero. It has room for a product of two keys.
struct number {
    int size;
    uint16_t digits[MAX_DIGITS];
};

void number_from_bytes(struct number* x, const uint8_t* big_endian, size_t count);
void number_to_bytes(const struct number* x, uint8_t* big_endian, size_t count);
unsigned number_bits(const struct number* x);
unsigned number_bit(const struct number* x, unsigned place);
// Copies `size` digits, of which the leading ones may be zero.
void number_assign(struct number* x, const uint16_t* digits, int size);
// Negative, zero or positive, as a - b is.
int number_compare(const struct number* a, const struct number* b);

void number_add(struct number* sum, const struct number* a, const struct number* b);
// Needs a >= b.
void number_subtract(struct number* difference, const struct number* a, const struct number* b);
// These two work a bit at a time. power.h has the fast arithmetic.
void number_multiply(struct number* product, const struct number* a, const struct number* b);
// Needs a modulus above zero.
void number_reduce(struct number* rest, const struct number* x, const struct number* modulus);

#endif
