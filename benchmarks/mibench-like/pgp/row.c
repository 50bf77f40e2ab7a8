#include "row.h"

#include "number.h"

int16_t row_digits;

void add_multiple(uint16_t* row, const uint16_t* x, uint32_t factor) {
    uint32_t carry = 0;
    for (int16_t i = 0; i < row_digits; i++) {
        carry += *row + factor * *x++;
        *row++ = carry;
        carry >>= DIGIT_BITS;
    }
    *row += carry;
}

void negate(uint16_t* x, int size) {
    for (int i = 0; i < size; i++) {
        x[i] = ~x[i];
    }
}
