#include "mask.h"

#include "support/record.h"

size_t read_text(const char* name, const Curve* curve, unsigned char* text) {
    FILE* file = open_file(name, "rb");
    size_t length = fread(text, 1, curve->bits / 8, file);
    if (!feof(file) && fgetc(file) != EOF)
        fail("the text is longer than a field element");
    close_file(file);
    return length;
}

void write_text(const char* name, const unsigned char* text, size_t length) {
    FILE* file = open_file(name, "wb");
    fwrite(text, 1, length, file);
    close_file(file);
}

void apply_mask(const Curve* curve, big secret, unsigned char* text, size_t length) {
    int count = (curve->bits + 7) / 8;
    unsigned char mask[count];
    big_to_bytes(count, secret, (char*)mask, TRUE);
    for (size_t i = 0; i < length; i++)
        text[i] ^= mask[count - length + i];
}
