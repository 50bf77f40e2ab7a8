// DSA: verifies a file's signature. Exits with status 1 if it is wrong.
#include "pkbench.h"
#include "support/digest.h"
#include "support/record.h"

int main(int argc, char** argv) {
    if (argc != 5)
        fail("usage: GROUP PUBLIC_KEY MESSAGE SIGNATURE");
    FILE* file = open_file(argv[1], "r");
    start_miracl(file);
    big p = read_number(file, "p");
    big q = read_number(file, "q");
    big g = read_number(file, "g");
    close_file(file);
    file = open_file(argv[2], "r");
    big y = read_number(file, "y");
    close_file(file);
    file = open_file(argv[4], "r");
    big r = read_number(file, "r");
    big s = read_number(file, "s");
    close_file(file);
    big digest = digest_file(argv[3], q);
    big w = mirvar(0), u1 = mirvar(0), u2 = mirvar(0), v = mirvar(0);

    pkbench_region_start();
    BOOL valid = size(r) > 0 && size(s) > 0 && mr_compare(r, q) < 0 && mr_compare(s, q) < 0;
    if (valid) {
        invmodp(s, q, w);
        mad(digest, w, w, q, q, u1); // u1 = digest / s mod q
        mad(r, w, w, q, q, u2);      // u2 = r / s mod q
        powmod2(g, u1, y, u2, p, v);
        divide(v, q, q); // v = g^u1 y^u2 mod p mod q
        valid = mr_compare(v, r) == 0;
    }
    pkbench_region_stop();

    puts(valid ? "signature verified" : "signature rejected");
    return valid ? 0 : 1;
}
