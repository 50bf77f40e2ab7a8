/* What OpenSSL's two adapters share. */
#ifndef BIGNUM_OPENSSL_NUMBERS_H
#define BIGNUM_OPENSSL_NUMBERS_H

#include "adapter.h"

#include <openssl/bn.h>

/* Allocates *into if it is NULL. */
static inline void load(BIGNUM** into, Number number) {
    *into = BN_bin2bn(number.bytes, (int)number.length, *into);
    require(*into != NULL, "BN_bin2bn");
}

static inline void print(const BIGNUM* value) {
    print_number(number_buffer, (size_t)BN_bn2bin(value, number_buffer));
}

#endif
