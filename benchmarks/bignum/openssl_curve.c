/* Prime and binary curves. They are opened by name, since only then does OpenSSL choose its
 * assembly for P-256. */
#include "openssl_numbers.h"

#include <openssl/ec.h>
#include <openssl/obj_mac.h>

static BN_CTX* context;
static EC_GROUP* group;
static BIGNUM *x, *y, *scalar;
static EC_POINT *p, *q, *result;

static int curve_of(unsigned bits) {
    switch (bits) {
    case 192: return NID_X9_62_prime192v1;
    case 224: return NID_secp224r1;
    case 256: return NID_X9_62_prime256v1;
    case 384: return NID_secp384r1;
    case 521: return NID_secp521r1;
    case 163: return NID_sect163r2;
    case 233: return NID_sect233r1;
    case 283: return NID_sect283r1;
    case 409: return NID_sect409r1;
    case 571: return NID_sect571r1;
    default: return NID_undef;
    }
}

static void load_point(EC_POINT* into, Number px, Number py) {
    load(&x, px);
    load(&y, py);
    require(EC_POINT_set_affine_coordinates(group, into, x, y, context), "setting a point");
}

static void make_affine(void) {
    require(EC_POINT_get_affine_coordinates(group, result, x, y, context), "getting the point");
}

void adapter_open(const Domain* domain) {
    context = BN_CTX_new();
    group = EC_GROUP_new_by_curve_name(curve_of(domain->bits));
    require(group != NULL, "EC_GROUP_new_by_curve_name");
    p = EC_POINT_new(group);
    q = EC_POINT_new(group);
    result = EC_POINT_new(group);
}

void adapter_load(const Number* operands) {
    load_point(p, operands[OPERAND_PX], operands[OPERAND_PY]);
    load_point(q, operands[OPERAND_QX], operands[OPERAND_QY]);
    load(&scalar, operands[OPERAND_SCALAR]);
}

void adapter_print(void) {
    print(x);
    print(y);
}

void point_add(void) {
    require(EC_POINT_add(group, result, p, q, context), "EC_POINT_add");
    make_affine();
}

void point_multiply(void) {
    require(EC_POINT_mul(group, result, NULL, p, scalar, context), "EC_POINT_mul");
    make_affine();
}
