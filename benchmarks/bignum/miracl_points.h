/* The half of a curve adapter that is the same on MIRACL's prime and binary curves. The other half
 * defines set_point, adapter_open and the operations, which leave their result in x and y. */
#ifndef BIGNUM_MIRACL_POINTS_H
#define BIGNUM_MIRACL_POINTS_H

#include "miracl_numbers.h"

extern big x, y, scalar;
extern epoint *p, *q;

/* Makes `point` (x, y). */
void set_point(epoint* point);

#endif
