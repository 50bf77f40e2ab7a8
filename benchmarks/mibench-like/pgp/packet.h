// Reading and writing the packets of PGP 2.6 (RFC 1991).
#ifndef PACKET_H
#define PACKET_H

#include <stddef.h>
#include <stdint.h>

#include "files.h"
#include "number.h"

enum packet_type {
    NO_PACKET = 0,
    SESSION_KEY = 1,
    SIGNATURE = 2,
    SECRET_KEY = 5,
    PUBLIC_KEY = 6,
    COMPRESSED_DATA = 8,
    ENCRYPTED_DATA = 9,
    LITERAL_DATA = 11,
    TRUST = 12,
    USER_ID = 13,
};

enum { PGP_VERSION = 3, DATE_BYTES = 4, KEY_ID_BYTES = 8, MAX_PACKET_BYTES = 1024 };
enum { ALGORITHM_RSA = 1, ALGORITHM_IDEA = 1, ALGORITHM_MD5 = 1, ALGORITHM_ZIP = 1 };

struct header {
    enum packet_type type;
    size_t body_bytes;
};

// What is left to read, or the room left to write in. Passing its end fails the program.
struct span {
    uint8_t* next;
    size_t left;
};

// Gives NO_PACKET at the file's end.
struct header read_header(FILE* in);
// Reads a header of this type, and gives the size of its body.
size_t expect_packet(FILE* in, enum packet_type type);
struct span read_body(FILE* in, size_t count, uint8_t room[MAX_PACKET_BYTES]);
// The type of the packet that a file starts with.
enum packet_type first_packet(const char* name);
void write_header(FILE* out, enum packet_type type, size_t body_bytes);
// For a packet that runs to the file's end.
void write_open_header(FILE* out, enum packet_type type);

uint8_t* take(struct span* span, size_t count);
uint32_t take_integer(struct span* span, size_t bytes);
// A number's bytes, without the count of bits that precedes them.
struct span take_number_bytes(struct span* span);
void take_number(struct span* span, struct number* x);

void put(struct span* span, const void* data, size_t count);
void put_integer(struct span* span, uint32_t value, size_t bytes);
void put_number(struct span* span, const struct number* x);

#endif
