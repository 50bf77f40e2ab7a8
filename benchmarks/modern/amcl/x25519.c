/* X25519's Montgomery ladder (RFC 7748): a clamped scalar times a peer's point. */
#include "bigs.h"
#include "pkbench.h"

int main(void) {
    Big scalar;
    Big u;
    Point point;
    read_big(scalar);
    read_big(u);
    require(ECP(set)(&point, u), "the point is not on the curve");

    pkbench_region_start();
    ECP(mul)(&point, scalar);
    pkbench_region_stop();

    ECP(get)(u, &point);
    write_big(u);
    return 0;
}
