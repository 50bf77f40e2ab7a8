/* What the pkbench runtime offers a guest program beyond the C library. Programs in C89 include it
   too, hence the style of its comments. */
#ifndef PKBENCH_H
#define PKBENCH_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Call these round the operation that `--region kernel` measures. Both do nothing: the
   simulators find them by symbol, so a marked program runs unchanged anywhere. */
void pkbench_region_start(void);
void pkbench_region_stop(void);

/* For `pkbench leaks`: the bytes hold a secret from here on, or no longer do. Like the markers
   above, both do nothing. pkbench_public(NULL, SIZE_MAX) ends every secret. */
void pkbench_secret(const void* bytes, size_t count);
void pkbench_public(const void* bytes, size_t count);

/* Leaves no trace of the marks. As with assert(), their arguments are then not evaluated. */
#ifdef PKBENCH_NO_MARKS
#define pkbench_secret(bytes, count) ((void)0)
#define pkbench_public(bytes, count) ((void)0)
#endif

/* Makes the compiler take a variable as read and changed here. It then cannot work out the value
   earlier, put that off until later, or drop the work because nothing uses it. */
#define PKBENCH_KEEP(variable) __asm__ __volatile__("" : "+m"(variable) : : "memory")

/* A reproducible byte stream, not fit for real keys. It depends on the seed alone, however the
   reads are split. A program of yours starts with the stream that --seed chooses. */
void pkbench_seed(uint32_t seed);
void pkbench_random_bytes(void* out, size_t count);

#ifdef __cplusplus
}
#endif

#endif
