#include "curve.h"
#include "record.h"

void read_equation(FILE* file) {
    // A trinomial leaves the third and fourth degrees zero, which is how MIRACL knows one.
    int degrees[4];
    read_integers(file, "polynomial", degrees, 4);
    big a = read_number(file, "a");
    big b = read_number(file, "b");
    // FALSE: the host has already shown that the polynomial is irreducible.
    if (!ecurve2_init(degrees[0], degrees[1], degrees[2], degrees[3], a, b, FALSE, MR_PROJECTIVE))
        fail("MIRACL refused the curve");
    mirkill(b);
    mirkill(a);
}

BOOL point_set(big x, big y, epoint* point) { return epoint2_set(x, y, 0, point); }

void point_get(epoint* point, big x, big y) { epoint2_get(point, x, y); }

void point_copy(epoint* from, epoint* to) { epoint2_copy(from, to); }

void point_add(epoint* point, epoint* sum) {
    ecurve2_add(point, sum);
    epoint2_norm(sum);
}

void point_subtract(epoint* point, epoint* difference) {
    ecurve2_sub(point, difference);
    epoint2_norm(difference);
}

void point_multiply(big k, epoint* point, epoint* product) {
    ecurve2_mult(k, point, product);
    epoint2_norm(product);
}

void point_multiply_two(big j, epoint* p, big k, epoint* q, epoint* sum) {
    ecurve2_mult2(j, p, k, q, sum);
    epoint2_norm(sum);
}
