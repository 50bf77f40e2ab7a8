#include "blowfish.h"

#include "blowfish_tables.h"

// A macro, so that the rounds are unrolled in every build.
#define ROUND(into, from, n)                                                                       \
    ((into) ^= cipher->p[n] ^ (((cipher->s[0][(from) >> 24] + cipher->s[1][(from) >> 16 & 0xFF]) ^ \
                                cipher->s[2][(from) >> 8 & 0xFF]) +                                \
                               cipher->s[3][(from) & 0xFF]))

void blowfish_encrypt(const struct blowfish* cipher, uint32_t halves[2]) {
    uint32_t left = halves[0] ^ cipher->p[0];
    uint32_t right = halves[1];
    ROUND(right, left, 1);
    ROUND(left, right, 2);
    ROUND(right, left, 3);
    ROUND(left, right, 4);
    ROUND(right, left, 5);
    ROUND(left, right, 6);
    ROUND(right, left, 7);
    ROUND(left, right, 8);
    ROUND(right, left, 9);
    ROUND(left, right, 10);
    ROUND(right, left, 11);
    ROUND(left, right, 12);
    ROUND(right, left, 13);
    ROUND(left, right, 14);
    ROUND(right, left, 15);
    ROUND(left, right, 16);
    halves[0] = right ^ cipher->p[BLOWFISH_ROUNDS + 1];
    halves[1] = left;
}

static void replace_with_ciphertext(const struct blowfish* cipher, uint32_t halves[2],
                                    uint32_t* words, size_t count) {
    for (size_t i = 0; i < count; i += 2) {
        blowfish_encrypt(cipher, halves);
        words[i] = halves[0];
        words[i + 1] = halves[1];
    }
}

void blowfish_set_key(struct blowfish* cipher, const uint8_t* key, size_t key_bytes) {
    *cipher = DIGITS_OF_PI;
    size_t next = 0;
    for (int i = 0; i < BLOWFISH_ROUNDS + 2; i++) {
        for (int shift = 24; shift >= 0; shift -= 8) {
            cipher->p[i] ^= (uint32_t)key[next] << shift;
            next = next + 1 < key_bytes ? next + 1 : 0;
        }
    }
    uint32_t halves[2] = {0, 0};
    replace_with_ciphertext(cipher, halves, cipher->p, BLOWFISH_ROUNDS + 2);
    for (int box = 0; box < 4; box++) {
        replace_with_ciphertext(cipher, halves, cipher->s[box], 256);
    }
}

static uint32_t load_big_endian(const uint8_t* bytes) {
    return (uint32_t)bytes[0] << 24 | bytes[1] << 16 | bytes[2] << 8 | bytes[3];
}

static void store_big_endian(uint8_t* bytes, uint32_t word) {
    bytes[0] = word >> 24;
    bytes[1] = word >> 16;
    bytes[2] = word >> 8;
    bytes[3] = word;
}

void blowfish_cfb(const struct blowfish* cipher, struct feedback* feedback, const uint8_t* in,
                  uint8_t* out, size_t count, bool encrypt) {
    uint8_t* block = feedback->block;
    unsigned used = feedback->used;
    for (size_t i = 0; i < count; i++) {
        if (used == 0) {
            uint32_t halves[2] = {load_big_endian(block), load_big_endian(block + 4)};
            blowfish_encrypt(cipher, halves);
            store_big_endian(block, halves[0]);
            store_big_endian(block + 4, halves[1]);
        }
        const uint8_t given = in[i];
        const uint8_t result = given ^ block[used];
        out[i] = result;
        block[used] = encrypt ? result : given;
        used = (used + 1) % BLOWFISH_BLOCK_BYTES;
    }
    feedback->used = used;
}
