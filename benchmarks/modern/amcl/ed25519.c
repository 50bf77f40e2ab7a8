/* A scalar times Ed25519's base point (RFC 8032). AMCL keeps no table for a fixed base. */
#include "bigs.h"
#include "pkbench.h"

int main(void) {
    Big scalar;
    Point point;
    read_big(scalar);
    ECP(generator)(&point);

    pkbench_region_start();
    ECP(mul)(&point, scalar);
    pkbench_region_stop();

    Big x;
    Big y;
    ECP(get)(x, y, &point);
    write_big(x);
    write_big(y);
    return 0;
}
