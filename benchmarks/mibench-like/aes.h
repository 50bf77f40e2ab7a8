// AES-256 (FIPS 197) by table look-up.
#ifndef AES_H
#define AES_H

#include <stdint.h>

enum { AES_BLOCK_BYTES = 16, AES_KEY_BYTES = 32, AES_ROUNDS = 14 };

// Round keys in the order of use. Each word is a column, with row 0 in its low byte.
struct aes {
    uint32_t keys[AES_ROUNDS + 1][4];
};

void aes_set_encryption_key(struct aes* cipher, const uint8_t key[AES_KEY_BYTES]);
void aes_set_decryption_key(struct aes* cipher, const uint8_t key[AES_KEY_BYTES]);

// Both blocks must be word-aligned.
void aes_encrypt(const struct aes* cipher, const uint8_t* in, uint8_t* out);
void aes_decrypt(const struct aes* cipher, const uint8_t* in, uint8_t* out);

#endif
