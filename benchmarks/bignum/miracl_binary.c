#include "miracl_numbers.h"

static big x, y, scalar;
static epoint *p, *q;

static void load_point(epoint* into, Number px, Number py) {
    load(x, px);
    load(y, py);
    require(epoint2_set(x, y, 0, into), "epoint2_set");
}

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
    ecurve2_add(p, q);
    epoint2_get(q, x, y);
}

void point_multiply(void) {
    ecurve2_mult(scalar, p, q);
    epoint2_get(q, x, y);
}
