/* ML-KEM or ML-DSA key generation. The manifest defines KEYPAIR as the function's name. */
#include "scheme.h"

static uint8_t public_key[PQC(CRYPTO_PUBLICKEYBYTES)];
static uint8_t secret_key[PQC(CRYPTO_SECRETKEYBYTES)];

int main(void) {
    read_coins();

    pkbench_region_start();
    const int status = PQC(KEYPAIR)(public_key, secret_key);
    pkbench_region_stop();

    require(status == 0, "key generation failed");
    write_field(public_key, sizeof public_key);
    write_field(secret_key, sizeof secret_key);
    return 0;
}
