/* Serves both builds of MIRACL: portable C, and Comba when MR_COMBA is defined. */
#include "miracl_points.h"

void set_point(epoint* point) { require(epoint_set(x, y, 0, point), "epoint_set"); }

void adapter_open(const Domain* domain) {
    open_miracl(domain->bits);
    scalar = loaded(domain->field);
    x = loaded(domain->a);
    y = loaded(domain->b);
    /* MIRACL takes its shorter doubling formula only when it is given a as -3. */
    subtract(x, scalar, x);
    ecurve_init(x, y, scalar, MR_PROJECTIVE);
    require_unrolled_code();
}

void point_add(void) {
    ecurve_add(p, q);
    epoint_get(q, x, y);
}

void point_multiply(void) {
    ecurve_mult(scalar, p, q);
    epoint_get(q, x, y);
}
