#include "curve.h"
#include "record.h"

void read_equation(FILE* file) {
    big p = read_number(file, "p");
    big a = read_number(file, "a");
    big b = read_number(file, "b");
    ecurve_init(a, b, p, MR_PROJECTIVE);
    mirkill(b);
    mirkill(a);
    mirkill(p);
}

BOOL point_set(big x, big y, epoint* point) { return epoint_set(x, y, 0, point); }

void point_get(epoint* point, big x, big y) { epoint_get(point, x, y); }

void point_copy(epoint* from, epoint* to) { epoint_copy(from, to); }

void point_add(epoint* point, epoint* sum) {
    ecurve_add(point, sum);
    epoint_norm(sum);
}

void point_subtract(epoint* point, epoint* difference) {
    ecurve_sub(point, difference);
    epoint_norm(difference);
}

void point_multiply(big k, epoint* point, epoint* product) {
    ecurve_mult(k, point, product);
    epoint_norm(product);
}

void point_multiply_two(big j, epoint* p, big k, epoint* q, epoint* sum) {
    ecurve_mult2(j, p, k, q, sum);
    epoint_norm(sum);
}
