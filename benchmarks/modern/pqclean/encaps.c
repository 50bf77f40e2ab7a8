/* ML-KEM encapsulation (FIPS 203). */
#include "scheme.h"

static uint8_t public_key[PQC(CRYPTO_PUBLICKEYBYTES)];
static uint8_t ciphertext[PQC(CRYPTO_CIPHERTEXTBYTES)];
static uint8_t shared_secret[PQC(CRYPTO_BYTES)];

int main(void) {
    read_field(public_key, sizeof public_key);
    read_coins();

    pkbench_region_start();
    const int status = PQC(crypto_kem_enc)(ciphertext, shared_secret, public_key);
    pkbench_region_stop();

    require(status == 0, "encapsulation failed");
    write_field(shared_secret, sizeof shared_secret);
    write_field(ciphertext, sizeof ciphertext);
    return 0;
}
