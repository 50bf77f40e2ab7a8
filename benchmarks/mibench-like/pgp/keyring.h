// Finding a key in pubring.pgp or secring.pgp, where each is followed by its user's name.
#ifndef KEYRING_H
#define KEYRING_H

#include "rsa.h"

// A key is wanted by its ID, or else by a part of its user's name.
struct wanted {
    const uint8_t* id;
    const char* user;
};

// The low 64 bits of the modulus.
void key_id(const struct public_key* key, uint8_t id[KEY_ID_BYTES]);

void find_public_key(const uint8_t id[KEY_ID_BYTES], struct public_key* key);
// Whether the ring vouches that the key is its named user's.
bool is_certified(const uint8_t id[KEY_ID_BYTES]);
// Unlocks the key, and makes sure that the public ring has it too.
void find_secret_key(struct wanted wanted, const char* passphrase, struct secret_key* key);

#endif
