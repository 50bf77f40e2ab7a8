// ECDSA: verifies a file's signature. Exits with status 1 if it is wrong.
#include "pkbench.h"
#include "support/curve.h"
#include "support/digest.h"
#include "support/record.h"

int main(int argc, char** argv) {
    if (argc != 5)
        fail("usage: CURVE PUBLIC_KEY MESSAGE SIGNATURE");
    Curve curve = read_curve(argv[1]);
    big n = curve.order;
    FILE* file = open_file(argv[2], "r");
    epoint* public_key = read_point(file, "x", "y");
    close_file(file);
    file = open_file(argv[4], "r");
    big r = read_number(file, "r");
    big s = read_number(file, "s");
    close_file(file);
    big digest = digest_file(argv[3], n);
    big w = mirvar(0), u1 = mirvar(0), u2 = mirvar(0), v = mirvar(0);
    epoint* point = epoint_init();

    pkbench_region_start();
    BOOL valid = size(r) > 0 && size(s) > 0 && mr_compare(r, n) < 0 && mr_compare(s, n) < 0;
    if (valid) {
        invmodp(s, n, w);
        mad(digest, w, w, n, n, u1); // u1 = digest / s mod n
        mad(r, w, w, n, n, u2);      // u2 = r / s mod n
        point_multiply_two(u1, curve.base, u2, public_key, point);
        point_get(point, v, v);
        divide(v, n, n); // v = x(u1 G + u2 Q) mod n
        valid = !point_at_infinity(point) && mr_compare(v, r) == 0;
    }
    pkbench_region_stop();

    puts(valid ? "signature verified" : "signature rejected");
    return valid ? 0 : 1;
}
