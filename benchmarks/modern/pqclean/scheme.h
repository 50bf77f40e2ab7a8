/* PQClean puts the parameter set in every name. The manifest defines SCHEME as that prefix, such
 * as PQCLEAN_MLKEM512_CLEAN, and PQC(name) is the chosen set's `name`. */
#pragma once

#include <stddef.h>

#include "api.h"
#include "fields.h"
#include "pkbench.h"

#define PASTE(prefix, name) prefix##_##name
#define PREFIXED(prefix, name) PASTE(prefix, name)
#define PQC(name) PREFIXED(SCHEME, name)

/* Reads the next field as the randomness that the operation will draw. The host can then repeat
 * the operation exactly, and no generator runs inside the region. */
void read_coins(void);
