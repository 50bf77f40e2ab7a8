// The primitives under a modular multiply, which a port of PGP would write in assembly.
#ifndef ROW_H
#define ROW_H

#include <stdint.h>

// As in PGP, the precision is a 16-bit global. A store to a digit might change it, so the inner
// loop reads it on every turn.
extern int16_t row_digits;

// row += factor * x, where the row has one digit more than x.
void add_multiple(uint16_t* row, const uint16_t* x, uint32_t factor);
// In ones' complement, where adding to the negative of x subtracts from x.
void negate(uint16_t* x, int size);

#endif
