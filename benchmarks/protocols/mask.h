// The cipher of ECES: a message no longer than a field element, added bit by bit to a secret one.
#ifndef MASK_H
#define MASK_H

#include <stddef.h>

#include "support/curve.h"

// Reads a file of at most bits / 8 bytes into `text`, and returns its length.
size_t read_text(const char* name, const Curve* curve, unsigned char* text);
void write_text(const char* name, const unsigned char* text, size_t length);
// XORs `text` with the last bytes of `secret`, a field element.
void apply_mask(const Curve* curve, big secret, unsigned char* text, size_t length);

#endif
