#include "command.h"

static int hex_digit(char c) {
    if (c >= '0' && c <= '9') {
        return c - '0';
    }
    const int lower = c | 0x20;
    return lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : -1;
}

// The number of bytes, or 0 if the text is not hexadecimal or is too long.
static size_t parse_hex(const char* text, uint8_t* out, size_t capacity) {
    size_t count = 0;
    for (; *text; text += 2) {
        const int high = hex_digit(text[0]);
        const int low = hex_digit(text[1]);
        if (high < 0 || low < 0 || count == capacity) {
            return 0;
        }
        out[count++] = high << 4 | low;
    }
    return count;
}

bool parse_command(struct command* command, int argc, char** argv, size_t iv_bytes) {
    if (argc == 6 && (argv[1][0] == 'e' || argv[1][0] == 'd')) {
        command->encrypt = argv[1][0] == 'e';
        command->in = fopen(argv[2], "rb");
        command->out = fopen(argv[3], "wb");
        command->key_bytes = parse_hex(argv[4], command->key, MAX_KEY_BYTES);
        if (command->in && command->out && command->key_bytes &&
            parse_hex(argv[5], command->iv, MAX_IV_BYTES) == iv_bytes) {
            return true;
        }
    }
    fputs("usage: e|d INPUT OUTPUT KEY IV\n", stderr);
    return false;
}
