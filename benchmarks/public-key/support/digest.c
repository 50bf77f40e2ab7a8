#include "digest.h"

#include "record.h"

enum { DIGEST_BYTES = 20 };

big digest_file(const char* name, big order) {
    sha state;
    char digest[DIGEST_BYTES];
    FILE* file = open_file(name, "rb");
    shs_init(&state);
    for (int byte = getc(file); byte != EOF; byte = getc(file))
        shs_process(&state, byte);
    shs_hash(&state, digest);
    close_file(file);

    int bits = logb2(order) < 8 * DIGEST_BYTES ? logb2(order) : 8 * DIGEST_BYTES;
    int count = (bits + 7) / 8;
    big value = mirvar(0);
    bytes_to_big(count, digest, value);
    sftbit(value, bits - 8 * count, value);
    return value;
}
