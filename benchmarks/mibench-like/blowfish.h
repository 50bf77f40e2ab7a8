// Blowfish (Schneier, 1993) in 64-bit cipher feedback mode.
#ifndef BLOWFISH_H
#define BLOWFISH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { BLOWFISH_BLOCK_BYTES = 8, BLOWFISH_ROUNDS = 16 };

struct blowfish {
    uint32_t p[BLOWFISH_ROUNDS + 2];
    uint32_t s[4][256];
};

// The shift register, and how many of its bytes are used up.
struct feedback {
    uint8_t block[BLOWFISH_BLOCK_BYTES];
    unsigned used;
};

void blowfish_set_key(struct blowfish* cipher, const uint8_t* key, size_t key_bytes);
void blowfish_encrypt(const struct blowfish* cipher, uint32_t halves[2]);
void blowfish_cfb(const struct blowfish* cipher, struct feedback* feedback, const uint8_t* in,
                  uint8_t* out, size_t count, bool encrypt);

#endif
