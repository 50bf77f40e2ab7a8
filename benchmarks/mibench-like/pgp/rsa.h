// PGP 2.6's RSA keys, its signatures of MD5 digests, and its encrypted session keys.
#ifndef RSA_H
#define RSA_H

#include <stdbool.h>

#include "idea.h"
#include "md5.h"
#include "packet.h"

struct public_key {
    uint32_t created;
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
void rsa_decrypt(const struct secret_key* key, const struct number* encrypted,
                 uint8_t session_key[IDEA_KEY_BYTES]);

#endif
