/* What MIRACL's three adapters share. MIRACL reports its own errors and exits. */
#ifndef BIGNUM_MIRACL_NUMBERS_H
#define BIGNUM_MIRACL_NUMBERS_H

#include "adapter.h"

#include <miracl.h>

/* Every big has this fixed size. The spare word holds KCM's Montgomery radix. */
static inline void open_miracl(unsigned bits) {
    require(mirsys((int)(bits + MIRACL - 1) / MIRACL + 1, 0) != NULL, "mirsys");
}

static inline void load(big into, Number number) {
    bytes_to_big((int)number.length, (const char*)number.bytes, into);
}

static inline big loaded(Number number) {
    big value = mirvar(0);
    load(value, number);
    return value;
}

static inline void print(big value) {
    const int length = big_to_bytes(MAX_NUMBER_BYTES, value, (char*)number_buffer, FALSE);
    print_number(number_buffer, (size_t)length);
}

/* MIRACL silently falls back on portable C for a modulus that its unrolled code does not fit. */
static inline void require_unrolled_code(void) {
#if defined(MR_KCM) || defined(MR_COMBA)
    require(get_mip()->ACTIVE, "selecting the Comba code");
#endif
}

#endif
