/* What Mbed TLS's two adapters share. */
#ifndef BIGNUM_MBEDTLS_NUMBERS_H
#define BIGNUM_MBEDTLS_NUMBERS_H

#include "adapter.h"

#include <mbedtls/bignum.h>

static inline void load(mbedtls_mpi* into, Number number) {
    require(mbedtls_mpi_read_binary(into, number.bytes, number.length) == 0, "reading a number");
}

static inline void print(const mbedtls_mpi* value) {
    const size_t length = mbedtls_mpi_size(value);
    require(mbedtls_mpi_write_binary(value, number_buffer, length) == 0, "writing a number");
    print_number(number_buffer, length);
}

#endif
