/* The public key of a given private key: a multiple of the base point, from a table. */
#include "numbers.h"
#include "pkbench.h"

static Number secret, x, y;

int main(void) {
    read_number(secret);

    pkbench_region_start();
    const bool made = p256_keygen(x, y, secret);
    pkbench_region_stop();

    require(made, "key generation failed");
    write_number(x);
    write_number(y);
    return 0;
}
