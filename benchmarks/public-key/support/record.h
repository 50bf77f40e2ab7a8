// Files of `label = value` lines, in which the kernels read parameters and keys and write results.
// A file that cannot be used ends the program with status 2.
#ifndef RECORD_H
#define RECORD_H

#include <stdio.h>

#include "miracl.h"

_Noreturn void fail(const char* reason);
FILE* open_file(const char* name, const char* mode);
void close_file(FILE* file);

// Reads the `bits` line, starts MIRACL with numbers of that size, and returns it.
int start_miracl(FILE* file);
// Reads a line of at most `count` decimal integers. Those that it lacks are zero.
void read_integers(FILE* file, const char* label, int* values, int count);

big read_number(FILE* file, const char* label);
void write_number(FILE* file, const char* label, big value);

#endif
