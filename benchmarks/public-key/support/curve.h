// One view of MIRACL's two kinds of curve. A kernel links curve.c with either prime_field.c or
// binary_field.c. Both work in projective coordinates and hand back affine points.
#ifndef CURVE_H
#define CURVE_H

#include <stdio.h>

#include "miracl.h"

typedef struct {
    int bits;
    epoint* base;
    big order; // zero where unknown
} Curve;

// Starts MIRACL, and makes this its active curve.
Curve read_curve(const char* name);
// Below the order or, where that is unknown, as wide as the field.
void random_scalar(const Curve* curve, big scalar);
epoint* read_point(FILE* file, const char* x_label, const char* y_label);
void write_point(FILE* file, const char* x_label, const char* y_label, epoint* point);

// Reads the field and the coefficients.
void read_equation(FILE* file);
BOOL point_set(big x, big y, epoint* point);
// With y the same number as x, fetches x alone.
void point_get(epoint* point, big x, big y);
void point_copy(epoint* from, epoint* to);
// sum += point
void point_add(epoint* point, epoint* sum);
// difference -= point
void point_subtract(epoint* point, epoint* difference);
void point_multiply(big k, epoint* point, epoint* product);
// sum = j p + k q, in one pass
void point_multiply_two(big j, epoint* p, big k, epoint* q, epoint* sum);

#endif
