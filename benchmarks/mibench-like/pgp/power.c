#include "power.h"

#include <stdbool.h>
#include <string.h>

#include "files.h"
#include "row.h"

// The modulus is scaled by a power of two until its top bit is set, so that its leading digits
// give a good estimate of a quotient. Residues have exactly as many digits as it has.
struct modulus {
    struct number scaled;
    // 2^63 over the two leading digits, rounded down.
    uint32_t reciprocal;
};

static void prepare(struct modulus* modulus, const struct number* value) {
    struct number* scaled = &modulus->scaled;
    number_assign(scaled, value->digits, value->size);
    while (scaled->size < 2 || number_bits(scaled) % DIGIT_BITS != 0) {
        number_add(scaled, scaled, scaled);
    }
    const uint16_t* top = scaled->digits + scaled->size - 1;
    modulus->reciprocal = (1ULL << 63) / (((uint64_t)top[0] << DIGIT_BITS | top[-1]) + 1);
}

// Of a negated row by the modulus. It is never too large, and on rare occasions one too small.
static uint32_t quotient_digit(const uint16_t* row, const struct modulus* modulus) {
    const uint16_t* top = row + modulus->scaled.size;
    const uint32_t leading = ~((uint32_t)top[0] << DIGIT_BITS | top[-1]);
    return (uint64_t)leading * modulus->reciprocal >> (63 - DIGIT_BITS);
}

static bool is_reduced(const uint16_t* negated_row, const struct number* modulus) {
    int difference = (uint16_t)~negated_row[modulus->size];
    for (int i = modulus->size; difference == 0 && i-- > 0;) {
        difference = (uint16_t)~negated_row[i] - modulus->digits[i];
    }
    return difference < 0;
}

// x = x * y, reduced.
static void multiply(uint16_t* x, const uint16_t* y, const struct modulus* modulus) {
    const struct number* scaled = &modulus->scaled;
    const int size = row_digits;
    uint16_t product[MAX_DIGITS];
    memset(product, 0, 2 * size * sizeof *product);
    for (int i = 0; i < size; i++) {
        add_multiple(product + i, x, y[i]);
    }
    negate(product, 2 * size);
    for (int i = size - 1; i >= 0; i--) {
        uint16_t* row = product + i;
        add_multiple(row, scaled->digits, quotient_digit(row, modulus));
        while (!is_reduced(row, scaled)) {
            add_multiple(row, scaled->digits, 1);
        }
    }
    negate(product, size);
    memcpy(x, product, size * sizeof *x);
}

void number_power(struct number* result, const struct number* base, const struct number* exponent,
                  const struct number* modulus) {
    struct modulus prepared;
    prepare(&prepared, modulus);
    row_digits = (int16_t)prepared.scaled.size;
    struct number factor = {0};
    number_reduce(&factor, base, modulus);
    uint16_t power[MAX_DIGITS / 2] = {1};
    for (unsigned place = number_bits(exponent); place-- > 0;) {
        multiply(power, power, &prepared);
        if (number_bit(exponent, place)) {
            multiply(power, factor.digits, &prepared);
        }
    }
    number_assign(result, power, row_digits);
    if (number_compare(result, modulus) >= 0) {
        number_reduce(result, result, modulus);
    }
    burn(&prepared, sizeof prepared);
    burn(&factor, sizeof factor);
    burn(power, sizeof power);
}
