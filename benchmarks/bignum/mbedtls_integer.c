#include "mbedtls_numbers.h"

static mbedtls_mpi a, b, modulus, result;

void adapter_open(const Domain* domain) {
    (void)domain;
    mbedtls_mpi_init(&a);
    mbedtls_mpi_init(&b);
    mbedtls_mpi_init(&modulus);
    mbedtls_mpi_init(&result);
}

void adapter_load(const Number* operands) {
    load(&a, operands[OPERAND_A]);
    load(&b, operands[OPERAND_B]);
    load(&modulus, operands[OPERAND_MODULUS]);
}

void adapter_print(void) { print(&result); }

void integer_multiply(void) {
    require(mbedtls_mpi_mul_mpi(&result, &a, &b) == 0, "mbedtls_mpi_mul_mpi");
}

void integer_power(void) {
    require(mbedtls_mpi_exp_mod(&result, &a, &b, &modulus, NULL) == 0, "mbedtls_mpi_exp_mod");
}

void integer_gcd(void) { require(mbedtls_mpi_gcd(&result, &a, &b) == 0, "mbedtls_mpi_gcd"); }

void integer_inverse(void) {
    require(mbedtls_mpi_inv_mod(&result, &a, &modulus) == 0, "mbedtls_mpi_inv_mod");
}
