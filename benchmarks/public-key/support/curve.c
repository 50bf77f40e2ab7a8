#include "curve.h"

#include "record.h"
#include "secret.h"

Curve read_curve(const char* name) {
    Curve curve;
    FILE* file = open_file(name, "r");
    curve.bits = start_miracl(file);
    read_equation(file);
    curve.base = read_point(file, "x", "y");
    curve.order = read_number(file, "order");
    close_file(file);
    return curve;
}

void random_scalar(const Curve* curve, big scalar) {
    if (size(curve->order) == 0)
        random_bits(curve->bits, scalar);
    else
        random_below(curve->order, scalar);
}

epoint* read_point(FILE* file, const char* x_label, const char* y_label) {
    big x = read_number(file, x_label);
    big y = read_number(file, y_label);
    epoint* point = epoint_init();
    if (!point_set(x, y, point))
        fail("a point is not on the curve");
    mirkill(y);
    mirkill(x);
    return point;
}

void write_point(FILE* file, const char* x_label, const char* y_label, epoint* point) {
    big x = mirvar(0), y = mirvar(0);
    point_get(point, x, y);
    write_number(file, x_label, x);
    write_number(file, y_label, y);
    mirkill(y);
    mirkill(x);
}
