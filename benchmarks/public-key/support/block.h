// A short file as one block of PKCS #1 v1.5: 00 02, random non-zero bytes, 00, the message.
#ifndef BLOCK_H
#define BLOCK_H

#include "miracl.h"

big read_and_pad(const char* name, int modulus_bits);
void unpad_and_write(const char* name, int modulus_bits, big padded);

#endif
