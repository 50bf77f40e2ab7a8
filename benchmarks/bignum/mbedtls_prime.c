#include "mbedtls_numbers.h"
#include "pkbench.h"

#include <mbedtls/ecp.h>

static mbedtls_ecp_group group;
static mbedtls_ecp_point p, q, result;
static mbedtls_mpi scalar, one;

static mbedtls_ecp_group_id curve_of(unsigned bits) {
    switch (bits) {
    case 192: return MBEDTLS_ECP_DP_SECP192R1;
    case 224: return MBEDTLS_ECP_DP_SECP224R1;
    case 256: return MBEDTLS_ECP_DP_SECP256R1;
    case 384: return MBEDTLS_ECP_DP_SECP384R1;
    case 521: return MBEDTLS_ECP_DP_SECP521R1;
    default: return MBEDTLS_ECP_DP_NONE;
    }
}

static int blinding_bytes(void* state, unsigned char* out, size_t length) {
    (void)state;
    pkbench_random_bytes(out, length);
    return 0;
}

static void load_point(mbedtls_ecp_point* into, Number x, Number y) {
    load(&into->X, x);
    load(&into->Y, y);
    require(mbedtls_mpi_lset(&into->Z, 1) == 0, "mbedtls_mpi_lset");
}

void adapter_open(const Domain* domain) {
    mbedtls_ecp_group_init(&group);
    mbedtls_ecp_point_init(&p);
    mbedtls_ecp_point_init(&q);
    mbedtls_ecp_point_init(&result);
    mbedtls_mpi_init(&scalar);
    mbedtls_mpi_init(&one);
    require(mbedtls_mpi_lset(&one, 1) == 0, "mbedtls_mpi_lset");
    require(mbedtls_ecp_group_load(&group, curve_of(domain->bits)) == 0, "loading the curve");
}

void adapter_load(const Number* operands) {
    load_point(&p, operands[OPERAND_PX], operands[OPERAND_PY]);
    load_point(&q, operands[OPERAND_QX], operands[OPERAND_QY]);
    load(&scalar, operands[OPERAND_SCALAR]);
}

void adapter_print(void) {
    print(&result.X);
    print(&result.Y);
}

/* Its only public addition is 1 * P + 1 * Q, which skips the multiplications. */
void point_add(void) {
    require(mbedtls_ecp_muladd(&group, &result, &one, &p, &one, &q) == 0, "mbedtls_ecp_muladd");
}

void point_multiply(void) {
    require(mbedtls_ecp_mul(&group, &result, &scalar, &p, blinding_bytes, NULL) == 0,
            "mbedtls_ecp_mul");
}
