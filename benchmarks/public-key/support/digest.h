#ifndef DIGEST_H
#define DIGEST_H

#include "miracl.h"

// A file's SHA-1 as a number, cut to its leftmost bits where `order` is narrower (FIPS 186-4).
big digest_file(const char* name, big order);

#endif
