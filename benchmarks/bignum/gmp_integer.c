#include "adapter.h"

#include <gmp.h>

static mpz_t a, b, modulus, result;

static void load(mpz_t into, Number number) {
    mpz_import(into, number.length, 1, 1, 0, 0, number.bytes);
}

void adapter_open(const Domain* domain) {
    (void)domain;
    mpz_init(a);
    mpz_init(b);
    mpz_init(modulus);
    mpz_init(result);
}

void adapter_load(const Number* operands) {
    load(a, operands[OPERAND_A]);
    load(b, operands[OPERAND_B]);
    load(modulus, operands[OPERAND_MODULUS]);
}

void adapter_print(void) {
    size_t length = 0;
    mpz_export(number_buffer, &length, 1, 1, 0, 0, result);
    print_number(number_buffer, length);
}

void integer_multiply(void) { mpz_mul(result, a, b); }

void integer_power(void) { mpz_powm(result, a, b, modulus); }

void integer_gcd(void) { mpz_gcd(result, a, b); }

void integer_inverse(void) { require(mpz_invert(result, a, modulus) != 0, "mpz_invert"); }
