#include "armour.h"

#include <string.h>

#include "packet.h"
#include "settings.h"

enum { LINE_BYTES = 48, CRC_START = 0xB704CE, CRC_POLYNOMIAL = 0x1864CFB };

static const char BEGIN[] = "-----BEGIN PGP MESSAGE-----\n";
static const char END[] = "-----END PGP MESSAGE-----\n";
static const char ALPHABET[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

static uint32_t crc_table[256];

static void make_crc_table(void) {
    for (uint32_t byte = 0; byte < 256; byte++) {
        uint32_t crc = byte << 16;
        for (int bit = 0; bit < 8; bit++) {
            crc = crc << 1 ^ (crc >> 23 ? CRC_POLYNOMIAL : 0);
        }
        crc_table[byte] = crc;
    }
}

static uint32_t add_to_crc(uint32_t crc, struct span data) {
    for (size_t i = 0; i < data.left; i++) {
        crc = (crc & 0xFFFF) << 8 ^ crc_table[crc >> 16 ^ data.next[i]];
    }
    return crc;
}

// The top `bytes` of a 24-bit group, as four characters.
static void write_group(FILE* out, uint32_t group, size_t bytes) {
    for (size_t i = 0; i < 4; i++) {
        fputc(i <= bytes ? ALPHABET[group >> (18 - 6 * i) & 63] : '=', out);
    }
}

bool is_armoured(const char* name) {
    char line[sizeof BEGIN];
    FILE* in = open_file(name, "r");
    const bool found = fgets(line, sizeof line, in) && strcmp(line, BEGIN) == 0;
    close_file(in);
    return found;
}

void armour_file(const char* from, const char* to) {
    trace("armouring %s as %s\n", from, to);
    make_crc_table();
    FILE* in = open_file(from, "rb");
    FILE* out = open_file(to, "w");
    fprintf(out, "%s\n", BEGIN);
    uint32_t crc = CRC_START;
    uint8_t bytes[LINE_BYTES];
    while (!feof(in) && !ferror(in)) {
        struct span line = {bytes, fread(bytes, 1, sizeof bytes, in)};
        crc = add_to_crc(crc, line);
        while (line.left) {
            const size_t count = line.left < 3 ? line.left : 3;
            write_group(out, take_integer(&line, count) << 8 * (3 - count), count);
            if (!line.left) {
                fputc('\n', out);
            }
        }
    }
    fputc('=', out);
    write_group(out, crc, 3);
    fprintf(out, "\n%s", END);
    close_file(in);
    close_file(out);
}

// The bytes, in the line's own place.
static struct span decode_line(char* line) {
    struct span decoded = {(uint8_t*)line, 0};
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
            decoded.next[decoded.left++] = pending >> bits;
        }
    }
    return decoded;
}

void unarmour_file(const char* from, const char* to) {
    trace("taking the armour off %s, into %s\n", from, to);
    make_crc_table();
    FILE* in = open_file(from, "r");
    FILE* out = open_file(to, "wb");
    char line[80];
    uint32_t crc = CRC_START;
    for (bool in_headers = true;;) {
        if (!fgets(line, sizeof line, in)) {
            fail("the armour has no checksum");
        }
        if (in_headers) {
            in_headers = line[0] != '\n';
        } else if (line[0] == '=') {
            break;
        } else {
            const struct span bytes = decode_line(line);
            crc = add_to_crc(crc, bytes);
            write_bytes(out, bytes.next, bytes.left);
        }
    }
    struct span stated = decode_line(line + 1);
    if (take_integer(&stated, 3) != crc) {
        fail("bad armour checksum");
    }
    close_file(in);
    close_file(out);
}
