// The command line that bf and rj share: e|d INPUT OUTPUT KEY IV, the last two in hexadecimal.
#ifndef COMMAND_H
#define COMMAND_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum { MAX_KEY_BYTES = 56, MAX_IV_BYTES = 16 };

struct command {
    bool encrypt;
    FILE* in;
    FILE* out;
    uint8_t key[MAX_KEY_BYTES];
    size_t key_bytes;
    uint8_t iv[MAX_IV_BYTES];
};

// Opens both files. False, with a message, if the command line is wrong.
bool parse_command(struct command* command, int argc, char** argv, size_t iv_bytes);

#endif
