// PGP's ASCII armour: radix 64 with a 24-bit CRC (RFC 1991, section 2.4).
#ifndef ARMOUR_H
#define ARMOUR_H

#include <stdio.h>

#include "packet.h"

void write_armoured(FILE* out, struct span message);
// The message, in `room`.
struct span read_armoured(FILE* in, struct span room);

#endif
