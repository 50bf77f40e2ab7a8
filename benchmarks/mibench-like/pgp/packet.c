#include "packet.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// A packet's first byte is 10ttttll: its type, and the logarithm of the size of its length.
enum { PACKET_MARK = 0x80, LENGTH_SIZE_MASK = 3, TWO_BYTE_LENGTH = 1 };

void fail(const char* reason) {
    fputs(reason, stderr);
    fputc('\n', stderr);
    exit(1);
}

struct span read_file(const char* name, struct span room) {
    FILE* file = fopen(name, "rb");
    if (!file) {
        fail("cannot open an input");
    }
    const size_t count = fread(room.next, 1, room.left, file);
    fclose(file);
    if (count == room.left) {
        fail("an input is too long");
    }
    return (struct span){room.next, count};
}

uint8_t* take(struct span* span, size_t count) {
    if (count > span->left) {
        fail("a packet is cut short or too long");
    }
    span->next += count;
    span->left -= count;
    return span->next - count;
}

uint32_t take_integer(struct span* span, size_t bytes) {
    uint32_t value = 0;
    while (bytes--) {
        value = value << 8 | *take(span, 1);
    }
    return value;
}

struct span take_number_bytes(struct span* span) {
    const size_t count = (take_integer(span, 2) + 7) / 8;
    if (count == 0 || count > MAX_KEY_BYTES) {
        fail("a number's size is out of range");
    }
    return (struct span){take(span, count), count};
}

void take_number(struct span* span, struct number* x) {
    const struct span bytes = take_number_bytes(span);
    number_from_bytes(x, bytes.next, bytes.left);
}

struct span take_packet(struct span* span, enum packet_type type) {
    const uint32_t first = take_integer(span, 1);
    if ((first & ~LENGTH_SIZE_MASK) != (PACKET_MARK | (uint32_t)type << 2)) {
        fail("unexpected packet");
    }
    const size_t count = take_integer(span, 1U << (first & LENGTH_SIZE_MASK));
    return (struct span){take(span, count), count};
}

void put(struct span* span, const void* data, size_t count) {
    memcpy(take(span, count), data, count);
}

void put_integer(struct span* span, uint32_t value, size_t bytes) {
    while (bytes--) {
        *take(span, 1) = value >> (8 * bytes);
    }
}

void put_number(struct span* span, const struct number* x) {
    const size_t count = (number_bits(x) + 7) / 8;
    put_integer(span, number_bits(x), 2);
    number_to_bytes(x, take(span, count), count);
}

void put_packet_header(struct span* span, enum packet_type type, size_t body_bytes) {
    put_integer(span, PACKET_MARK | type << 2 | TWO_BYTE_LENGTH, 1);
    put_integer(span, body_bytes, 2);
}
