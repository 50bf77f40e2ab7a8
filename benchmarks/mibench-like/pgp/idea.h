// IDEA (Lai and Massey, 1991). Cipher feedback needs only its forward direction.
#ifndef IDEA_H
#define IDEA_H

#include <stddef.h>
#include <stdint.h>

enum { IDEA_KEY_BYTES = 16, IDEA_BLOCK_BYTES = 8, IDEA_SUBKEYS = 52 };

struct idea {
    uint16_t subkeys[IDEA_SUBKEYS];
};

void idea_set_key(struct idea* cipher, const uint8_t key[IDEA_KEY_BYTES]);

// Decrypts in place, starting a new block, as PGP does for each number of a secret key.
// `feedback` holds the last eight bytes of ciphertext, before and after.
void idea_cfb_decrypt(const struct idea* cipher, uint8_t feedback[IDEA_BLOCK_BYTES], uint8_t* data,
                      size_t count);

#endif
