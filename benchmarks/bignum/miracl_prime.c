/* Serves both builds of MIRACL: portable C, and Comba when MR_COMBA is defined. */
#include "miracl_numbers.h"

static big x, y, scalar;
static epoint *p, *q;

static void load_point(epoint* into, Number px, Number py) {
    load(x, px);
    load(y, py);
    require(epoint_set(x, y, 0, into), "epoint_set");
}

void adapter_open(const Domain* domain) {
    open_miracl(domain->bits);
    scalar = loaded(domain->field);
    x = loaded(domain->a);
    y = loaded(domain->b);
    /* MIRACL takes its shorter doubling formula only when it is given a as -3. */
    subtract(x, scalar, x);
    ecurve_init(x, y, scalar, MR_PROJECTIVE);
    require_unrolled_code();
    p = epoint_init();
    q = epoint_init();
}

void adapter_load(const Number* operands) {
    load_point(p, operands[OPERAND_PX], operands[OPERAND_PY]);
    load_point(q, operands[OPERAND_QX], operands[OPERAND_QY]);
    load(scalar, operands[OPERAND_SCALAR]);
}

void adapter_print(void) {
    print(x);
    print(y);
}

void point_add(void) {
    ecurve_add(p, q);
    epoint_get(q, x, y);
}

void point_multiply(void) {
    ecurve_mult(scalar, p, q);
    epoint_get(q, x, y);
}
