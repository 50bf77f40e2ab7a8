// Each direction has four 1 KB round tables and four more for the last round, and is fully
// unrolled: that is what gives MiBench's rijndael its misses.
#include "aes.h"

#include <string.h>

#include "aes_tables.h"

enum { KEY_WORDS = AES_KEY_BYTES / 4 };

#define LOOK_UP(tables, row0, row1, row2, row3)                                                    \
    ((tables)[0][(row0) & 0xFF] ^ (tables)[1][(row1) >> 8 & 0xFF] ^                                \
     (tables)[2][(row2) >> 16 & 0xFF] ^ (tables)[3][(row3) >> 24])

// Row r of column c comes from column c + r * step: ShiftRows for step 1, its inverse for step 3.
#define COLUMN(to, from, tables, step, n, c)                                                       \
    ((to)[c] = cipher->keys[n][c] ^ LOOK_UP(tables, (from)[c], (from)[((c) + (step)) % 4],         \
                                            (from)[((c) + 2 * (step)) % 4],                        \
                                            (from)[((c) + 3 * (step)) % 4]))

#define ROUND(to, from, tables, step, n)                                                           \
    (COLUMN(to, from, tables, step, n, 0), COLUMN(to, from, tables, step, n, 1),                   \
     COLUMN(to, from, tables, step, n, 2), COLUMN(to, from, tables, step, n, 3))

#define TWO_ROUNDS(first_tables, second_tables, step, n)                                           \
    (ROUND(other, state, first_tables, step, n), ROUND(state, other, second_tables, step, (n) + 1))

#define ALL_ROUNDS(tables, last_tables, step)                                                      \
    (TWO_ROUNDS(tables, tables, step, 1), TWO_ROUNDS(tables, tables, step, 3),                     \
     TWO_ROUNDS(tables, tables, step, 5), TWO_ROUNDS(tables, tables, step, 7),                     \
     TWO_ROUNDS(tables, tables, step, 9), TWO_ROUNDS(tables, tables, step, 11),                    \
     TWO_ROUNDS(tables, last_tables, step, 13))

static uint32_t load_column(const uint8_t* bytes) {
    uint32_t column;
    memcpy(&column, __builtin_assume_aligned(bytes, 4), sizeof column);
    return column;
}

static void load_state(const struct aes* cipher, const uint8_t* in, uint32_t state[4]) {
    for (int c = 0; c < 4; c++) {
        state[c] = load_column(in + 4 * c) ^ cipher->keys[0][c];
    }
}

static void store_state(uint8_t* out, const uint32_t state[4]) {
    for (int c = 0; c < 4; c++) {
        memcpy(__builtin_assume_aligned(out + 4 * c, 4), &state[c], sizeof state[c]);
    }
}

void aes_encrypt(const struct aes* cipher, const uint8_t* in, uint8_t* out) {
    uint32_t state[4];
    uint32_t other[4];
    load_state(cipher, in, state);
    ALL_ROUNDS(FORWARD, FORWARD_LAST, 1);
    store_state(out, state);
}

void aes_decrypt(const struct aes* cipher, const uint8_t* in, uint8_t* out) {
    uint32_t state[4];
    uint32_t other[4];
    load_state(cipher, in, state);
    ALL_ROUNDS(INVERSE, INVERSE_LAST, 3);
    store_state(out, state);
}

static uint32_t substitute(uint32_t word) { return LOOK_UP(FORWARD_LAST, word, word, word, word); }

void aes_set_encryption_key(struct aes* cipher, const uint8_t key[AES_KEY_BYTES]) {
    uint32_t words[4 * (AES_ROUNDS + 1)];
    memcpy(words, key, AES_KEY_BYTES);
    for (int i = KEY_WORDS; i < 4 * (AES_ROUNDS + 1); i++) {
        uint32_t word = words[i - 1];
        if (i % KEY_WORDS == 0) {
            // A 256-bit key needs only the first seven round constants, which are powers of two.
            word = substitute(word >> 8 | word << 24) ^ 1U << (i / KEY_WORDS - 1);
        } else if (i % 4 == 0) {
            word = substitute(word);
        }
        words[i] = words[i - KEY_WORDS] ^ word;
    }
    memcpy(cipher->keys, words, sizeof words);
}

// The equivalent inverse cipher of FIPS 197, section 5.3.5. INVERSE undoes the S-box and then
// MixColumns, so substituting first leaves the latter alone.
void aes_set_decryption_key(struct aes* cipher, const uint8_t key[AES_KEY_BYTES]) {
    struct aes forward;
    aes_set_encryption_key(&forward, key);
    for (int n = 0; n <= AES_ROUNDS; n++) {
        for (int c = 0; c < 4; c++) {
            uint32_t word = forward.keys[AES_ROUNDS - n][c];
            if (n != 0 && n != AES_ROUNDS) {
                word = substitute(word);
                word = LOOK_UP(INVERSE, word, word, word, word);
            }
            cipher->keys[n][c] = word;
        }
    }
}
