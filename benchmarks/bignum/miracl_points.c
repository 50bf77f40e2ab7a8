#include "miracl_points.h"

big x, y, scalar;
epoint *p, *q;

static void load_point(epoint** into, Number px, Number py) {
    if (*into == NULL) {
        *into = epoint_init();
    }
    load(x, px);
    load(y, py);
    set_point(*into);
}

void adapter_load(const Number* operands) {
    load_point(&p, operands[OPERAND_PX], operands[OPERAND_PY]);
    load_point(&q, operands[OPERAND_QX], operands[OPERAND_QY]);
    load(scalar, operands[OPERAND_SCALAR]);
}

void adapter_print(void) {
    print(x);
    print(y);
}
