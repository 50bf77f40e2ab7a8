// MD5 (RFC 1321).
#ifndef MD5_H
#define MD5_H

#include <stddef.h>
#include <stdint.h>

enum { MD5_BYTES = 16, MD5_BLOCK_BYTES = 64 };

struct md5 {
    uint32_t state[4];
    uint64_t bytes;
    uint8_t block[MD5_BLOCK_BYTES];
};

void md5_start(struct md5* md5);
void md5_add(struct md5* md5, const void* data, size_t count);
void md5_finish(struct md5* md5, uint8_t digest[MD5_BYTES]);

#endif
