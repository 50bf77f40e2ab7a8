#include "number.h"

#include <string.h>

#include "files.h"

static uint32_t digit(const struct number* x, int i) { return i < x->size ? x->digits[i] : 0; }

static void trim(struct number* x, int size) {
    while (size > 0 && x->digits[size - 1] == 0) {
        size--;
    }
    x->size = size;
}

void number_assign(struct number* x, const uint16_t* digits, int size) {
    memmove(x->digits, digits, size * sizeof *digits);
    trim(x, size);
}

void number_from_bytes(struct number* x, const uint8_t* big_endian, size_t count) {
    const int size = (int)(count + 1) / 2;
    memset(x->digits, 0, size * sizeof *x->digits);
    for (size_t i = 0; i < count; i++) {
        x->digits[i / 2] |= big_endian[count - 1 - i] << (i % 2 * 8);
    }
    trim(x, size);
}

void number_to_bytes(const struct number* x, uint8_t* big_endian, size_t count) {
    for (size_t i = 0; i < count; i++) {
        big_endian[count - 1 - i] = digit(x, (int)i / 2) >> (i % 2 * 8);
    }
}

unsigned number_bits(const struct number* x) {
    return x->size > 0 ? (x->size + 1) * DIGIT_BITS - __builtin_clz(x->digits[x->size - 1]) : 0;
}

unsigned number_bit(const struct number* x, unsigned place) {
    return digit(x, (int)(place / DIGIT_BITS)) >> (place % DIGIT_BITS) & 1;
}

int number_compare(const struct number* a, const struct number* b) {
    int difference = a->size - b->size;
    for (int i = a->size; difference == 0 && i-- > 0;) {
        difference = a->digits[i] - b->digits[i];
    }
    return difference;
}

void number_add(struct number* sum, const struct number* a, const struct number* b) {
    const int size = (a->size > b->size ? a->size : b->size) + 1;
    uint32_t carry = 0;
    for (int i = 0; i < size; i++) {
        carry += digit(a, i) + digit(b, i);
        sum->digits[i] = carry;
        carry >>= DIGIT_BITS;
    }
    trim(sum, size);
}

void number_subtract(struct number* difference, const struct number* a, const struct number* b) {
    uint32_t borrow = 0;
    for (int i = 0; i < a->size; i++) {
        const uint32_t wide = a->digits[i] - digit(b, i) - borrow;
        difference->digits[i] = wide;
        borrow = wide >> 31;
    }
    trim(difference, a->size);
}

// x = 2x + bit.
static void shift_in(struct number* x, uint32_t bit) {
    uint32_t carry = bit;
    for (int i = 0; i < x->size; i++) {
        carry |= (uint32_t)x->digits[i] << 1;
        x->digits[i] = carry;
        carry >>= DIGIT_BITS;
    }
    if (carry) {
        x->digits[x->size++] = carry;
    }
}

void number_multiply(struct number* product, const struct number* a, const struct number* b) {
    struct number sum = {0};
    for (unsigned place = number_bits(b); place-- > 0;) {
        shift_in(&sum, 0);
        if (number_bit(b, place)) {
            number_add(&sum, &sum, a);
        }
    }
    number_assign(product, sum.digits, sum.size);
    burn(&sum, sizeof sum);
}

void number_reduce(struct number* rest, const struct number* x, const struct number* modulus) {
    struct number partial = {0};
    for (unsigned place = number_bits(x); place-- > 0;) {
        shift_in(&partial, number_bit(x, place));
        if (number_compare(&partial, modulus) >= 0) {
            number_subtract(&partial, &partial, modulus);
        }
    }
    number_assign(rest, partial.digits, partial.size);
    burn(&partial, sizeof partial);
}
