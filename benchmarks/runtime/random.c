// A Weyl sequence through MurmurHash3's finaliser, one step a byte. The host's copy of this
// stream is pkbench.inputs.stream.
#include "pkbench.h"

static uint32_t counter;

static uint32_t mix(uint32_t x) {
    x = (x ^ (x >> 16)) * 0x85EBCA6BU;
    x = (x ^ (x >> 13)) * 0xC2B2AE35U;
    return x ^ (x >> 16);
}

void pkbench_seed(uint32_t seed) { counter = mix(seed); }

void pkbench_random_bytes(void* out, size_t count) {
    uint8_t* bytes = out;
    for (size_t i = 0; i < count; i++) {
        counter += 0x9E3779B9U;
        bytes[i] = mix(counter) >> 24;
    }
}
