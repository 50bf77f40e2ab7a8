#include "pool.h"

#include <string.h>

#include "files.h"
#include "md5.h"

enum { POOL_BYTES = 384, KEY_BYTES = 32 };

static uint8_t pool[POOL_BYTES];
static uint8_t key[KEY_BYTES];
static size_t added;

// Encrypts the pool in cipher feedback, with keyed MD5 as the cipher. After two passes every
// byte depends on every other.
static void stir(void) {
    const uint8_t* feedback = pool + POOL_BYTES - MD5_BYTES;
    for (int pass = 0; pass < 2; pass++) {
        for (uint8_t* block = pool; block < pool + POOL_BYTES; block += MD5_BYTES) {
            struct md5 md5;
            uint8_t stream[MD5_BYTES];
            md5_start(&md5);
            md5_add(&md5, key, KEY_BYTES);
            md5_add(&md5, feedback, MD5_BYTES);
            md5_finish(&md5, stream);
            for (size_t i = 0; i < MD5_BYTES; i++) {
                block[i] ^= stream[i];
            }
            feedback = block;
        }
        memcpy(key, pool, KEY_BYTES);
    }
    added = 0;
}

void pool_add(const void* data, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (added == POOL_BYTES) {
            stir();
        }
        pool[added++] ^= ((const uint8_t*)data)[i];
    }
}

void pool_renew_seed(const char* name) {
    uint8_t seed[POOL_BYTES];
    FILE* file = open_file(name, "rb");
    read_bytes(file, seed, sizeof seed);
    close_file(file);
    pool_add(seed, sizeof seed);
    stir();
    memcpy(seed, pool, sizeof seed);
    stir();
    file = open_file(name, "wb");
    write_bytes(file, seed, sizeof seed);
    close_file(file);
    burn(seed, sizeof seed);
}
