/* Stand-ins for the parts of libcrypto that its integers and curves call. Memory comes straight
 * from malloc, random bytes from the run's seed, and errors show in return values alone. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <openssl/crypto.h>
#include <openssl/err.h>
#include <openssl/objects.h>
#include <openssl/rand.h>

void pkbench_random_bytes(void* out, size_t length);

// NOLINTBEGIN(misc-unused-parameters): OpenSSL's headers fix these signatures.
void* CRYPTO_malloc(size_t size, const char* file, int line) { return malloc(size); }

void* CRYPTO_zalloc(size_t size, const char* file, int line) { return calloc(1, size); }

void* CRYPTO_calloc(size_t count, size_t size, const char* file, int line) {
    return calloc(count, size);
}

void* CRYPTO_secure_calloc(size_t count, size_t size, const char* file, int line) {
    return calloc(count, size);
}

void* CRYPTO_malloc_array(size_t count, size_t size, const char* file, int line) {
    size_t total = 0;
    return __builtin_mul_overflow(count, size, &total) ? NULL : malloc(total);
}

void* CRYPTO_aligned_alloc_array(size_t count, size_t size, size_t alignment, void** to_free,
                                 const char* file, int line) {
    char* block = CRYPTO_malloc_array(count + (alignment + size - 1) / size, size, file, line);
    *to_free = block;
    return block == NULL ? NULL : block + (-(uintptr_t)block & (alignment - 1));
}

char* CRYPTO_strdup(const char* text, const char* file, int line) { return strdup(text); }

void CRYPTO_free(void* block, const char* file, int line) { free(block); }

void CRYPTO_clear_free(void* block, size_t size, const char* file, int line) {
    if (block != NULL) {
        OPENSSL_cleanse(block, size);
        free(block);
    }
}

void CRYPTO_secure_clear_free(void* block, size_t size, const char* file, int line) {
    CRYPTO_clear_free(block, size, file, line);
}

int RAND_bytes_ex(OSSL_LIB_CTX* context, unsigned char* out, size_t length, unsigned strength) {
    pkbench_random_bytes(out, length);
    return 1;
}

int RAND_priv_bytes_ex(OSSL_LIB_CTX* context, unsigned char* out, size_t length,
                       unsigned strength) {
    return RAND_bytes_ex(context, out, length, strength);
}

void ERR_new(void) {}

void ERR_set_debug(const char* file, int line, const char* function) {}

void ERR_set_error(int library, int reason, const char* format, ...) {}

int ERR_set_mark(void) { return 1; }

int ERR_pop_to_mark(void) { return 1; }

/* Opening a curve asks only whether it has an object identifier, which every NIST curve does. */
ASN1_OBJECT* OBJ_nid2obj(int identifier) {
    static int any_object;
    return (ASN1_OBJECT*)&any_object;
}

size_t OBJ_length(const ASN1_OBJECT* object) { return 1; }

const char* OBJ_nid2sn(int identifier) { return ""; }

void ASN1_OBJECT_free(ASN1_OBJECT* object) {}
// NOLINTEND(misc-unused-parameters)
