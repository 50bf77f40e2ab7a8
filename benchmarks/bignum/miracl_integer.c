/* Serves both builds of MIRACL: portable C, and KCM when MR_KCM is defined. */
#include "miracl_numbers.h"

static big a, b, modulus, result;

void adapter_open(const Domain* domain) {
    open_miracl(domain->bits);
    a = mirvar(0);
    b = mirvar(0);
    modulus = mirvar(0);
    result = mirvar(0);
}

void adapter_load(const Number* operands) {
    load(a, operands[OPERAND_A]);
    load(b, operands[OPERAND_B]);
    load(modulus, operands[OPERAND_MODULUS]);
}

void adapter_print(void) { print(result); }

void integer_multiply(void) {
#ifdef MR_KCM
    /* multiply() is the schoolbook loop in every build. */
    kcm_multiply((int)a->len, a, b, result);
#else
    multiply(a, b, result);
#endif
}

void integer_power(void) {
    powmod(a, b, modulus, result);
    require_unrolled_code();
}

void integer_gcd(void) { egcd(a, b, result); }

void integer_inverse(void) { require(invmodp(a, modulus, result) == 1, "invmodp"); }
