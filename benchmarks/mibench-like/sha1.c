// Like MiBench's sha, this copies each block, reverses its bytes, and keeps the whole 80-word
// schedule.
#include "sha1.h"

#include <string.h>

enum { STEPS = 80 };

#define ROTATE(word, bits) ((word) << (bits) | (word) >> (32 - (bits)))

#define TWENTY_STEPS(first, mixed, constant)                                                       \
    for (int t = (first); t < (first) + 20; t++) {                                                 \
        const uint32_t sum = ROTATE(a, 5) + (mixed) + e + schedule[t] + (constant);                \
        e = d;                                                                                     \
        d = c;                                                                                     \
        c = ROTATE(b, 30);                                                                         \
        b = a;                                                                                     \
        a = sum;                                                                                   \
    }

static void compress(struct sha* sha) {
    uint32_t schedule[STEPS];
    for (int t = 0; t < BLOCK_WORDS; t++) {
        schedule[t] = sha->block[t];
    }
    for (int t = BLOCK_WORDS; t < STEPS; t++) {
        const uint32_t word =
            schedule[t - 3] ^ schedule[t - 8] ^ schedule[t - 14] ^ schedule[t - 16];
        schedule[t] = ROTATE(word, 1);
    }
    uint32_t a = sha->digest[0];
    uint32_t b = sha->digest[1];
    uint32_t c = sha->digest[2];
    uint32_t d = sha->digest[3];
    uint32_t e = sha->digest[4];
    TWENTY_STEPS(0, (b & c) | (~b & d), 0x5A827999U)
    TWENTY_STEPS(20, b ^ c ^ d, 0x6ED9EBA1U)
    TWENTY_STEPS(40, (b & c) | (b & d) | (c & d), 0x8F1BBCDCU)
    TWENTY_STEPS(60, b ^ c ^ d, 0xCA62C1D6U)
    sha->digest[0] += a;
    sha->digest[1] += b;
    sha->digest[2] += c;
    sha->digest[3] += d;
    sha->digest[4] += e;
}

static void reverse_bytes(uint32_t* words) {
    for (int i = 0; i < BLOCK_WORDS; i++) {
        const uint8_t* bytes = (const uint8_t*)&words[i];
        words[i] = (uint32_t)bytes[0] << 24 | bytes[1] << 16 | bytes[2] << 8 | bytes[3];
    }
}

void sha_start(struct sha* sha) {
    *sha = (struct sha){.digest = {0x67452301, 0xEFCDAB89, 0x98BADCFE, 0x10325476, 0xC3D2E1F0}};
}

void sha_absorb(struct sha* sha, const uint8_t* data, size_t count) {
    sha->bytes += count;
    for (; count >= BLOCK_BYTES; data += BLOCK_BYTES, count -= BLOCK_BYTES) {
        memcpy(sha->block, data, BLOCK_BYTES);
        reverse_bytes(sha->block);
        compress(sha);
    }
    memcpy(sha->block, data, count);
}

void sha_finish(struct sha* sha) {
    uint8_t* bytes = (uint8_t*)sha->block;
    const size_t used = sha->bytes % BLOCK_BYTES;
    memset(bytes + used, 0, BLOCK_BYTES - used);
    bytes[used] = 0x80;
    reverse_bytes(sha->block);
    if (used >= BLOCK_BYTES - sizeof sha->bytes) {
        compress(sha);
        memset(bytes, 0, BLOCK_BYTES);
    }
    sha->block[BLOCK_WORDS - 2] = sha->bytes >> 29;
    sha->block[BLOCK_WORDS - 1] = sha->bytes << 3;
    compress(sha);
}
