/* ECDSA verification with SHA-256 (FIPS 186). After the region the signature is tried on another
 * message, so that a verifier that accepts everything fails the check. */
#include "chosen_curve.h"
#include "octets.h"
#include "pkbench.h"

OCTET(public_key, 1 + (2 * CURVE_BYTES));
OCTET(r, CURVE_BYTES);
OCTET(s, CURVE_BYTES);
OCTET(message, 128);

int main(void) {
    read_octet(&public_key);
    read_octet(&r);
    read_octet(&s);
    read_octet(&message);

    pkbench_region_start();
    const int status = ECP(VP_DSA)(SHA256, &public_key, &message, &r, &s);
    pkbench_region_stop();

    write_verdict(status == 0);
    read_octet(&message);
    write_verdict(ECP(VP_DSA)(SHA256, &public_key, &message, &r, &s) == 0);
    return 0;
}
