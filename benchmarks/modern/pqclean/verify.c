/* ML-DSA verification (FIPS 204). After the region the signature is tried on another message, so
 * that a verifier that accepts everything fails the check. */
#include "scheme.h"

static uint8_t public_key[PQC(CRYPTO_PUBLICKEYBYTES)];
static uint8_t signature[PQC(CRYPTO_BYTES)];
static uint8_t context[255];
static size_t context_bytes;
static uint8_t message[128];

static int accepts(size_t message_bytes) {
    return PQC(crypto_sign_verify_ctx)(signature, sizeof signature, message, message_bytes, context,
                                       context_bytes, public_key) == 0;
}

int main(void) {
    read_field(public_key, sizeof public_key);
    read_field(signature, sizeof signature);
    context_bytes = read_up_to(context, sizeof context);
    const size_t message_bytes = read_up_to(message, sizeof message);

    pkbench_region_start();
    const int accepted = accepts(message_bytes);
    pkbench_region_stop();

    write_verdict(accepted);
    write_verdict(accepts(read_up_to(message, sizeof message)));
    return 0;
}
