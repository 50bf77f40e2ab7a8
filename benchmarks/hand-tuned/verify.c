/* ECDSA verification of a digest. After the region the signature is tried on another digest, so
 * that a verifier that accepts everything fails the check. */
#include "numbers.h"
#include "pkbench.h"

static Number x, y, r, s;
static uint8_t digest[NUMBER_BYTES];

int main(void) {
    read_number(x);
    read_number(y);
    read_number(r);
    read_number(s);
    read_field(digest, sizeof digest);

    pkbench_region_start();
    const bool accepted = p256_verify(x, y, digest, sizeof digest, r, s);
    pkbench_region_stop();

    write_verdict(accepted);
    read_field(digest, sizeof digest);
    write_verdict(p256_verify(x, y, digest, sizeof digest, r, s));
    return 0;
}
