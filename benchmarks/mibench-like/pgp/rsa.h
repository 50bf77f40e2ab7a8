// PGP 2.6's RSA keys, and its signatures of MD5 digests.
#ifndef RSA_H
#define RSA_H

#include <stdbool.h>

#include "md5.h"
#include "packet.h"

enum { PGP_VERSION = 3, ALGORITHM_RSA = 1, ALGORITHM_IDEA = 1, ALGORITHM_MD5 = 1 };

struct public_key {
    struct number n, e;
};

// u is the inverse of p modulo q.
struct secret_key {
    struct public_key public;
    struct number d, p, q, u;
};

// Both take the body of a key packet.
void take_public_key(struct span* body, struct public_key* key);
void unlock_secret_key(struct span* body, const char* passphrase, struct secret_key* key);

void rsa_sign(const struct secret_key* key, const uint8_t digest[MD5_BYTES],
              struct number* signature);
bool rsa_verify(const struct public_key* key, const uint8_t digest[MD5_BYTES],
                const struct number* signature);

#endif
