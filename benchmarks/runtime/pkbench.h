// What the pkbench runtime offers a guest program beyond the C library.
#ifndef PKBENCH_H
#define PKBENCH_H

#include <stddef.h>
#include <stdint.h>

// Call each once, round the operation that `--region kernel` measures. Both do nothing: the
// simulators find them by symbol, so a marked program runs unchanged anywhere.
void pkbench_region_start(void);
void pkbench_region_stop(void);

// A reproducible byte stream, not fit for real keys. It depends on the seed alone, however the
// reads are split.
void pkbench_seed(uint32_t seed);
void pkbench_random_bytes(void* out, size_t count);

#endif
