// Secrets from the runtime's seeded stream. The host draws the same ones to check the output.
#ifndef SECRET_H
#define SECRET_H

#include "miracl.h"

void seed_secrets(const char* decimal_seed);
// Uniform in [0, 2^bits).
void random_bits(int bits, big secret);
// Uniform in [1, bound).
void random_below(big bound, big secret);

#endif
