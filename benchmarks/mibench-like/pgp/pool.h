// PGP's pool of randomness, which every run stirs and carries on to the next in a seed file.
#ifndef POOL_H
#define POOL_H

#include <stddef.h>

void pool_add(const void* data, size_t count);
// Mixes the file into the pool, and replaces it with bytes from which the pool cannot be told.
void pool_renew_seed(const char* name);

#endif
