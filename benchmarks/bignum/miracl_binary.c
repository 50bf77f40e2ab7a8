#include "miracl_points.h"

void set_point(epoint* point) { require(epoint2_set(x, y, 0, point), "epoint2_set"); }

void adapter_open(const Domain* domain) {
    /* The polynomial's middle terms, highest first. A trinomial leaves two of them zero. */
    int terms[3] = {0};
    size_t found = 0;
    const Number field = domain->field;
    for (unsigned degree = domain->bits - 1; degree > 0 && found < 3; degree--) {
        if (field.bytes[field.length - 1 - degree / 8] >> degree % 8 & 1) {
            terms[found++] = (int)degree;
        }
    }
    open_miracl(domain->bits);
    scalar = mirvar(0);
    x = loaded(domain->a);
    y = loaded(domain->b);
    require(
        ecurve2_init((int)domain->bits, terms[0], terms[1], terms[2], x, y, FALSE, MR_PROJECTIVE),
        "ecurve2_init");
}

void point_add(void) {
    ecurve2_add(p, q);
    epoint2_get(q, x, y);
}

void point_multiply(void) {
    ecurve2_mult(scalar, p, q);
    epoint2_get(q, x, y);
}
