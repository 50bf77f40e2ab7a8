#include "openssl_numbers.h"

static BN_CTX* context;
static BIGNUM *a, *b, *modulus, *result;

void adapter_open(const Domain* domain) {
    (void)domain;
    context = BN_CTX_new();
    result = BN_new();
}

void adapter_load(const Number* operands) {
    load(&a, operands[OPERAND_A]);
    load(&b, operands[OPERAND_B]);
    load(&modulus, operands[OPERAND_MODULUS]);
}

void adapter_print(void) { print(result); }

void integer_multiply(void) { require(BN_mul(result, a, b, context), "BN_mul"); }

void integer_power(void) { require(BN_mod_exp(result, a, b, modulus, context), "BN_mod_exp"); }

void integer_gcd(void) { require(BN_gcd(result, a, b, context), "BN_gcd"); }

void integer_inverse(void) {
    require(BN_mod_inverse(result, a, modulus, context) != NULL, "BN_mod_inverse");
}
