#include "number.h"

#include <string.h>

enum { DIGIT_BITS = 16, DIGIT_MAX = 0xFFFF };

static uint32_t digit(const struct number* x, int i) { return i < x->size ? x->digits[i] : 0; }

static void trim(struct number* x, int size) {
    while (size > 0 && x->digits[size - 1] == 0) {
        size--;
    }
    x->size = size;
}

static void assign(struct number* x, const uint16_t* digits, int size) {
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

// row += factor * x over `size` digits. Returns the carry.
static uint16_t add_multiple(uint16_t* row, const uint16_t* x, int size, uint32_t factor) {
    uint32_t carry = 0;
    for (int i = 0; i < size; i++) {
        carry += row[i] + factor * x[i];
        row[i] = carry;
        carry >>= DIGIT_BITS;
    }
    return carry;
}

// row -= factor * x over `size` digits. Returns the borrow.
static uint16_t subtract_multiple(uint16_t* row, const uint16_t* x, int size, uint32_t factor) {
    uint32_t borrow = 0;
    for (int i = 0; i < size; i++) {
        const uint32_t wide = row[i] - factor * x[i] - borrow;
        row[i] = wide;
        borrow = (uint16_t)(0U - (wide >> DIGIT_BITS));
    }
    return borrow;
}

void number_multiply(struct number* product, const struct number* a, const struct number* b) {
    if (a->size < 1 || b->size < 1) {
        product->size = 0;
        return;
    }
    uint16_t rows[MAX_DIGITS];
    memset(rows, 0, a->size * sizeof *rows);
    for (int i = 0; i < b->size; i++) {
        rows[i + a->size] = add_multiple(rows + i, a->digits, a->size, b->digits[i]);
    }
    assign(product, rows, a->size + b->size);
}

// Writes x->size + 1 digits.
static void shift_left(uint16_t* out, const struct number* x, unsigned bits) {
    uint32_t carry = 0;
    for (int i = 0; i <= x->size; i++) {
        carry |= digit(x, i) << bits;
        out[i] = carry;
        carry >>= DIGIT_BITS;
    }
}

// Long division. With the divisor's top bit set, a quotient digit guessed from the leading digits
// is at most two too large (Knuth, section 4.3.1).
void number_reduce(struct number* rest, const struct number* x, const struct number* modulus) {
    const int size = modulus->size;
    if (size < 1 || x->size < size) {
        assign(rest, x->digits, x->size);
        return;
    }
    const unsigned shift = size * DIGIT_BITS - number_bits(modulus);
    uint16_t divisor[MAX_DIGITS];
    uint16_t dividend[MAX_DIGITS];
    shift_left(divisor, modulus, shift);
    shift_left(dividend, x, shift);
    for (int i = x->size - size; i >= 0; i--) {
        uint16_t* row = dividend + i;
        const uint32_t leading = (uint32_t)row[size] << DIGIT_BITS | row[size - 1];
        const uint32_t guess = leading / divisor[size - 1];
        row[size] -= subtract_multiple(row, divisor, size, guess < DIGIT_MAX ? guess : DIGIT_MAX);
        while (row[size] != 0) {
            row[size] += add_multiple(row, divisor, size, 1);
        }
    }
    for (int i = 0; i < size; i++) {
        rest->digits[i] = ((uint32_t)dividend[i + 1] << DIGIT_BITS | dividend[i]) >> shift;
    }
    trim(rest, size);
}

void number_power(struct number* result, const struct number* base, const struct number* exponent,
                  const struct number* modulus) {
    struct number factor;
    struct number power = {1, {1}};
    number_reduce(&factor, base, modulus);
    for (unsigned bit = number_bits(exponent); bit-- > 0;) {
        number_multiply(&power, &power, &power);
        number_reduce(&power, &power, modulus);
        if (exponent->digits[bit / DIGIT_BITS] >> (bit % DIGIT_BITS) & 1) {
            number_multiply(&power, &power, &factor);
            number_reduce(&power, &power, modulus);
        }
    }
    assign(result, power.digits, power.size);
}
