#include "idea.h"

#include <string.h>

enum { ROUNDS = 8 };

// Modulo 65537, with 0 standing for 65536.
static uint16_t multiply(uint16_t a, uint16_t b) {
    const uint32_t product = (uint32_t)a * b;
    if (product == 0) {
        return 1 - a - b;
    }
    const uint16_t low = product;
    const uint16_t high = product >> 16;
    return low - high + (low < high);
}

// Each eight subkeys are the eight before them, rotated left by 25 bits.
void idea_set_key(struct idea* cipher, const uint8_t key[IDEA_KEY_BYTES]) {
    for (size_t i = 0; i < 8; i++) {
        cipher->subkeys[i] = key[2 * i] << 8 | key[2 * i + 1];
    }
    for (size_t i = 8; i < IDEA_SUBKEYS; i++) {
        const uint16_t* before = &cipher->subkeys[i - i % 8 - 8];
        cipher->subkeys[i] = before[(i + 1) % 8] << 9 | before[(i + 2) % 8] >> 7;
    }
}

static void encrypt(const struct idea* cipher, const uint8_t* in, uint8_t* out) {
    uint16_t x[4];
    for (size_t i = 0; i < 4; i++) {
        x[i] = in[2 * i] << 8 | in[2 * i + 1];
    }
    const uint16_t* key = cipher->subkeys;
    for (int round = 0; round < ROUNDS; round++, key += 6) {
        const uint16_t a = multiply(x[0], key[0]);
        const uint16_t b = x[1] + key[1];
        const uint16_t c = x[2] + key[2];
        const uint16_t d = multiply(x[3], key[3]);
        const uint16_t first = multiply(a ^ c, key[4]);
        const uint16_t second = multiply(first + (b ^ d), key[5]);
        const uint16_t sum = first + second;
        x[0] = a ^ second;
        x[1] = c ^ second;
        x[2] = b ^ sum;
        x[3] = d ^ sum;
    }
    const uint16_t y[4] = {multiply(x[0], key[0]), x[2] + key[1], x[1] + key[2],
                           multiply(x[3], key[3])};
    for (size_t i = 0; i < 4; i++) {
        out[2 * i] = y[i] >> 8;
        out[2 * i + 1] = y[i];
    }
}

void idea_cfb_decrypt(const struct idea* cipher, uint8_t feedback[IDEA_BLOCK_BYTES], uint8_t* data,
                      size_t count) {
    uint8_t stream[IDEA_BLOCK_BYTES];
    for (size_t i = 0; i < count; i++) {
        if (i % IDEA_BLOCK_BYTES == 0) {
            encrypt(cipher, feedback, stream);
        }
        memmove(feedback, feedback + 1, IDEA_BLOCK_BYTES - 1);
        feedback[IDEA_BLOCK_BYTES - 1] = data[i];
        data[i] ^= stream[i % IDEA_BLOCK_BYTES];
    }
}
