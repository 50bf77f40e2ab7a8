// SHA-1 (FIPS 180-4).
#ifndef SHA1_H
#define SHA1_H

#include <stddef.h>
#include <stdint.h>

enum { BLOCK_BYTES = 64, BLOCK_WORDS = 16 };

struct sha {
    uint32_t digest[5];
    uint64_t bytes;
    uint32_t block[BLOCK_WORDS];
};

void sha_start(struct sha* sha);
// Only the last call may pass a part of a block.
void sha_absorb(struct sha* sha, const uint8_t* data, size_t count);
void sha_finish(struct sha* sha);

#endif
