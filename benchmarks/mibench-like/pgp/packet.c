#include "packet.h"

#include <string.h>

// A packet's first byte is 10ttttll: its type, and the logarithm of the size of its length.
enum { MARK_MASK = 0xC0, PACKET_MARK = 0x80, TWO_BYTE_LENGTH = 1, NO_LENGTH = 3 };

struct header read_header(FILE* in) {
    const int first = getc(in);
    if (first == EOF) {
        return (struct header){NO_PACKET, 0};
    }
    if ((first & MARK_MASK) != PACKET_MARK) {
        fail("not a packet");
    }
    const enum packet_type type = (first & ~MARK_MASK) >> 2;
    if (first % 4 == NO_LENGTH) {
        return (struct header){type, bytes_left(in)};
    }
    uint8_t bytes[4];
    struct span length = {bytes, 1U << first % 4};
    read_bytes(in, bytes, length.left);
    return (struct header){type, take_integer(&length, length.left)};
}

size_t expect_packet(FILE* in, enum packet_type type) {
    const struct header header = read_header(in);
    if (header.type != type) {
        fail("unexpected packet");
    }
    return header.body_bytes;
}

struct span read_body(FILE* in, size_t count, uint8_t room[MAX_PACKET_BYTES]) {
    if (count > MAX_PACKET_BYTES) {
        fail("a packet is too long");
    }
    read_bytes(in, room, count);
    return (struct span){room, count};
}

enum packet_type first_packet(const char* name) {
    FILE* in = open_file(name, "rb");
    const struct header header = read_header(in);
    close_file(in);
    return header.type;
}

void write_header(FILE* out, enum packet_type type, size_t body_bytes) {
    if (body_bytes > UINT16_MAX) {
        fail("a packet is too long");
    }
    const uint8_t bytes[] = {PACKET_MARK | type << 2 | TWO_BYTE_LENGTH, body_bytes >> 8,
                             body_bytes};
    write_bytes(out, bytes, sizeof bytes);
}

void write_open_header(FILE* out, enum packet_type type) {
    putc((int)(PACKET_MARK | type << 2 | NO_LENGTH), out);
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
