// MIRACL's product of two words, by Zbkc where the core has it, or else by the plug-in clmul.
#ifndef __ASSEMBLER__
#include <pkbench.h>

#include "in_place_of.h"

static inline unsigned carryless(unsigned a, unsigned b, unsigned* low) {
#ifdef __riscv_zbkc
    unsigned high;
    __asm__("clmul %0, %1, %2" : "=r"(*low) : "r"(a), "r"(b));
    __asm__("clmulh %0, %1, %2" : "=r"(high) : "r"(a), "r"(b));
    return high;
#else
    const uint64_t product = pkbench_instruction(0, a, b);
    *low = (unsigned)product;
    return (unsigned)(product >> 32);
#endif
}

#define mr_mul2 IN_PLACE_OF(mr_mul2_unused, carryless)
#endif
