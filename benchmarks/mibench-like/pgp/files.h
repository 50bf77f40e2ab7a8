// Each stage of pgp reads one file and writes the next. Any failure here ends the program.
#ifndef FILES_H
#define FILES_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum { DISK_BUFFER_BYTES = 4096 };

_Noreturn void fail(const char* reason);

// Clears memory that held a secret, even where the compiler sees no later use of it.
void burn(void* data, size_t count);
// Clears the stack below the caller, where finished calls may have left secrets.
void burn_stack(void);
// Cleared memory.
void* allocate(size_t count);

bool file_exists(const char* name);
FILE* open_file(const char* name, const char* mode);
void close_file(FILE* file);
void read_bytes(FILE* in, void* data, size_t count);
void write_bytes(FILE* out, const void* data, size_t count);
size_t bytes_left(FILE* file);
void copy_bytes(FILE* in, FILE* out, size_t count);

// The name of an empty file, to pass between two stages.
const char* new_temporary(void);
// Overwrites the file, since it may hold plain text, and then empties it for the next use.
void wipe_temporary(const char* name);
// Gives a finished result its real name, so that a failed run leaves no part of one.
void save_temporary(const char* name, const char* to);

#endif
