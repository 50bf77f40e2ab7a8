#include "block.h"

#include <string.h>

#include "pkbench.h"
#include "record.h"

enum { LEAST_PADDING = 11 };

big read_and_pad(const char* name, int modulus_bits) {
    size_t count = (modulus_bits + 7) / 8;
    char block[count];
    FILE* file = open_file(name, "rb");
    size_t length = fread(block, 1, count, file);
    close_file(file);
    if (length + LEAST_PADDING > count)
        fail("the message is longer than one block");

    size_t start = count - length;
    memmove(block + start, block, length);
    block[0] = 0;
    block[1] = 2;
    for (size_t i = 2; i < start - 1; i++)
        do
            pkbench_random_bytes(&block[i], 1);
        while (block[i] == 0);
    block[start - 1] = 0;

    big padded = mirvar(0);
    bytes_to_big((int)count, block, padded);
    return padded;
}

void unpad_and_write(const char* name, int modulus_bits, big padded) {
    size_t count = (modulus_bits + 7) / 8;
    char block[count];
    big_to_bytes((int)count, padded, block, TRUE);
    const char* separator = memchr(block + 2, 0, count - 2);
    if (block[0] != 0 || block[1] != 2 || !separator || separator + 1 < block + LEAST_PADDING)
        fail("the decrypted block is not padded");

    FILE* file = open_file(name, "wb");
    fwrite(separator + 1, 1, block + count - (separator + 1), file);
    close_file(file);
}
