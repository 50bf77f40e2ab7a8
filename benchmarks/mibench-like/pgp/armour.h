// PGP's ASCII armour: radix 64 with a 24-bit CRC (RFC 1991, section 2.4).
#ifndef ARMOUR_H
#define ARMOUR_H

#include <stdbool.h>

bool is_armoured(const char* name);
void armour_file(const char* from, const char* to);
void unarmour_file(const char* from, const char* to);

#endif
