// Reading and writing the packets of PGP 2.6 (RFC 1991), in memory.
#ifndef PACKET_H
#define PACKET_H

#include <stddef.h>
#include <stdint.h>

#include "number.h"

enum packet_type { SIGNATURE = 2, SECRET_KEY = 5, PUBLIC_KEY = 6, LITERAL_DATA = 11 };

// What is left to read, or the room left to write in. Passing its end fails the program.
struct span {
    uint8_t* next;
    size_t left;
};

_Noreturn void fail(const char* reason);

// The whole file, in `room`.
struct span read_file(const char* name, struct span room);

uint8_t* take(struct span* span, size_t count);
uint32_t take_integer(struct span* span, size_t bytes);
// A number's bytes, without the count of bits that precedes them.
struct span take_number_bytes(struct span* span);
void take_number(struct span* span, struct number* x);
// The packet's body.
struct span take_packet(struct span* span, enum packet_type type);

void put(struct span* span, const void* data, size_t count);
void put_integer(struct span* span, uint32_t value, size_t bytes);
void put_number(struct span* span, const struct number* x);
void put_packet_header(struct span* span, enum packet_type type, size_t body_bytes);

#endif
