// DEFLATE (RFC 1951) with PGP's window of 8 KB.
#ifndef ZIP_H
#define ZIP_H

#include <stdio.h>

// Both read to the end of the data.
void deflate(FILE* in, FILE* out);
void inflate(FILE* in, FILE* out);

#endif
