// A Weyl sequence through MurmurHash3's finaliser, one step a byte. The host's copy of this
// stream is pkbench.inputs.stream.
#include "pkbench.h"

#if defined(PKBENCH_POSIX) || defined(__linux__)
// A user's program need not take a seed as an argument: pkbench finds the label in the ELF, and
// sets the counter that follows it from --seed.
__asm__(".pushsection .data.counter, \"aw\"\n"
        ".balign 4\n"
        ".asciz \"\\177pkbench stream\"\n"
        ".popsection");
static uint32_t counter __attribute__((section(".data.counter")));
#else
static uint32_t counter;
#endif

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
