/* Each curve's table of methods also names OpenSSL's key, ECDH and ECDSA functions. They are not
 * compiled, so calling one stops the program. */
#include <stdlib.h>

static void absent(void) { abort(); }

#define ABSENT(name) void name(void) __attribute__((alias("absent")))

ABSENT(ossl_ec_key_simple_check_key);
ABSENT(ossl_ec_key_simple_generate_key);
ABSENT(ossl_ec_key_simple_generate_public_key);
ABSENT(ossl_ec_key_simple_oct2priv);
ABSENT(ossl_ec_key_simple_priv2oct);
ABSENT(ossl_ecdh_simple_compute_key);
ABSENT(ossl_ecdsa_simple_sign_setup);
ABSENT(ossl_ecdsa_simple_sign_sig);
ABSENT(ossl_ecdsa_simple_verify_sig);
