/* A workload reads its operands from input.bin and writes its answers to output.bin. Each file is
 * a run of fields: a two-byte big-endian length, then that many bytes.
 *
 * No stdio is used, so that the heap and the linked code are the operation's own. Any failure ends
 * the program with a message. */
#pragma once

#include <stddef.h>

/* Reads the next field, of at most `capacity` bytes, and returns its length. */
size_t read_up_to(void* field, size_t capacity);

/* Reads the next field, which must have exactly `size` bytes. */
void read_field(void* field, size_t size);

void write_field(const void* field, size_t size);

/* Writes a one-byte field: 1 if `accepted`, else 0. */
void write_verdict(int accepted);

void require(int condition, const char* complaint);
