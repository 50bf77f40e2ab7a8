// Modular powers, in which pgp spends most of its time.
#ifndef POWER_H
#define POWER_H

#include "number.h"

// Needs a modulus above one.
void number_power(struct number* result, const struct number* base, const struct number* exponent,
                  const struct number* modulus);

#endif
