#include "md5.h"

#include <string.h>

#include "md5_tables.h"

static const uint8_t SHIFTS[4][4] = {
    {7, 12, 17, 22}, {5, 9, 14, 20}, {4, 11, 16, 23}, {6, 10, 15, 21}};

static void compress(struct md5* md5) {
    uint32_t words[16];
    memcpy(words, md5->block, sizeof words);
    uint32_t a = md5->state[0];
    uint32_t b = md5->state[1];
    uint32_t c = md5->state[2];
    uint32_t d = md5->state[3];
#pragma GCC unroll 64
    for (unsigned t = 0; t < 64; t++) {
        uint32_t sum = a + SINES[t];
        switch (t / 16) {
        case 0: sum += ((b & c) | (~b & d)) + words[t]; break;
        case 1: sum += ((b & d) | (c & ~d)) + words[(5 * t + 1) % 16]; break;
        case 2: sum += (b ^ c ^ d) + words[(3 * t + 5) % 16]; break;
        default: sum += (c ^ (b | ~d)) + words[7 * t % 16]; break;
        }
        const unsigned shift = SHIFTS[t / 16][t % 4];
        a = d;
        d = c;
        c = b;
        b += sum << shift | sum >> (32 - shift);
    }
    md5->state[0] += a;
    md5->state[1] += b;
    md5->state[2] += c;
    md5->state[3] += d;
}

void md5_start(struct md5* md5) {
    *md5 = (struct md5){.state = {0x67452301, 0xEFCDAB89, 0x98BADCFE, 0x10325476}};
}

void md5_add(struct md5* md5, const void* data, size_t count) {
    for (const uint8_t* next = data; count;) {
        const size_t held = md5->bytes % MD5_BLOCK_BYTES;
        const size_t part = count < MD5_BLOCK_BYTES - held ? count : MD5_BLOCK_BYTES - held;
        memcpy(md5->block + held, next, part);
        md5->bytes += part;
        next += part;
        count -= part;
        if (held + part == MD5_BLOCK_BYTES) {
            compress(md5);
        }
    }
}

void md5_finish(struct md5* md5, uint8_t digest[MD5_BYTES]) {
    static const uint8_t padding[MD5_BLOCK_BYTES] = {0x80};
    const uint64_t bits = md5->bytes * 8;
    md5_add(md5, padding, MD5_BLOCK_BYTES - (md5->bytes + sizeof bits) % MD5_BLOCK_BYTES);
    md5_add(md5, &bits, sizeof bits);
    memcpy(digest, md5->state, MD5_BYTES);
}
