#include "armour.h"

#include <stdbool.h>
#include <string.h>

enum { LINE_BYTES = 48, CRC_START = 0xB704CE, CRC_POLYNOMIAL = 0x1864CFB };

static const char BEGIN[] = "-----BEGIN PGP MESSAGE-----\n";
static const char END[] = "-----END PGP MESSAGE-----\n";
static const char ALPHABET[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

static uint32_t crc24(struct span data) {
    uint32_t crc = CRC_START;
    while (data.left) {
        crc ^= take_integer(&data, 1) << 16;
        for (int bit = 0; bit < 8; bit++) {
            crc = crc << 1 ^ (crc >> 23 ? CRC_POLYNOMIAL : 0);
        }
    }
    return crc;
}

// The top `bytes` of a 24-bit group, as four characters.
static void write_group(FILE* out, uint32_t group, size_t bytes) {
    for (size_t i = 0; i < 4; i++) {
        fputc(i <= bytes ? ALPHABET[group >> (18 - 6 * i) & 63] : '=', out);
    }
}

void write_armoured(FILE* out, struct span message) {
    const uint32_t crc = crc24(message);
    fputs(BEGIN, out);
    for (size_t done = 0; message.left; done += 3) {
        if (done % LINE_BYTES == 0) {
            fputc('\n', out);
        }
        const size_t bytes = message.left < 3 ? message.left : 3;
        write_group(out, take_integer(&message, bytes) << 8 * (3 - bytes), bytes);
    }
    fputs("\n=", out);
    write_group(out, crc, 3);
    fputc('\n', out);
    fputs(END, out);
}

static void decode_line(const char* line, struct span* out) {
    uint32_t pending = 0;
    int bits = 0;
    for (; *line && *line != '\n' && *line != '='; line++) {
        const char* found = strchr(ALPHABET, *line);
        if (!found) {
            fail("bad character in the armour");
        }
        pending = pending << 6 | (found - ALPHABET);
        bits += 6;
        if (bits >= 8) {
            bits -= 8;
            put_integer(out, pending >> bits, 1);
        }
    }
}

struct span read_armoured(FILE* in, struct span room) {
    char line[80];
    uint8_t* const start = room.next;
    bool in_headers = true;
    if (!fgets(line, sizeof line, in) || strcmp(line, BEGIN) != 0) {
        fail("not an armoured message");
    }
    while (fgets(line, sizeof line, in)) {
        if (in_headers) {
            in_headers = line[0] != '\n';
        } else if (line[0] != '=') {
            decode_line(line, &room);
        } else {
            const struct span message = {start, room.next - start};
            struct span crc = room;
            decode_line(line + 1, &room);
            if (take_integer(&crc, 3) != crc24(message)) {
                fail("bad armour checksum");
            }
            return message;
        }
    }
    fail("the armour has no checksum");
}
