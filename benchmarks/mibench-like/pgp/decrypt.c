#include "decrypt.h"

#include <string.h>

#include "keyring.h"
#include "settings.h"

// The data starts with a random block and a repeat of its last two bytes, which tests the key.
enum { REPEATED_BYTES = 2, PREFIX_BYTES = IDEA_BLOCK_BYTES + REPEATED_BYTES };

static void read_session_key(FILE* in, const char* passphrase, struct idea* cipher) {
    uint8_t body[MAX_PACKET_BYTES];
    struct span fields = read_body(in, expect_packet(in, SESSION_KEY), body);
    const uint32_t version = take_integer(&fields, 1);
    const uint8_t* id = take(&fields, KEY_ID_BYTES);
    if (version != PGP_VERSION || take_integer(&fields, 1) != ALGORITHM_RSA) {
        fail("not a version 3 RSA session key");
    }
    struct number encrypted;
    take_number(&fields, &encrypted);

    struct secret_key key;
    uint8_t session_key[IDEA_KEY_BYTES];
    find_secret_key((struct wanted){.id = id}, passphrase, &key);
    rsa_decrypt(&key, &encrypted, session_key);
    idea_set_key(cipher, session_key);
    burn(&key, sizeof key);
    burn(session_key, sizeof session_key);
}

void decrypt_file(const char* from, const char* to, const char* passphrase) {
    trace("decrypting %s into %s\n", from, to);
    FILE* in = open_file(from, "rb");
    struct idea cipher;
    read_session_key(in, passphrase, &cipher);

    size_t left = expect_packet(in, ENCRYPTED_DATA);
    uint8_t feedback[IDEA_BLOCK_BYTES] = {0};
    uint8_t buffer[DISK_BUFFER_BYTES];
    read_bytes(in, buffer, PREFIX_BYTES);
    idea_cfb_decrypt(&cipher, feedback, buffer, PREFIX_BYTES);
    const uint8_t* repeat = buffer + IDEA_BLOCK_BYTES;
    if (left < PREFIX_BYTES || memcmp(repeat - REPEATED_BYTES, repeat, REPEATED_BYTES) != 0) {
        fail("the session key does not fit the data");
    }
    FILE* out = open_file(to, "wb");
    for (left -= PREFIX_BYTES; left;) {
        const size_t part = left < sizeof buffer ? left : sizeof buffer;
        read_bytes(in, buffer, part);
        idea_cfb_decrypt(&cipher, feedback, buffer, part);
        write_bytes(out, buffer, part);
        left -= part;
    }
    burn(buffer, sizeof buffer);
    burn(&cipher, sizeof cipher);
    close_file(in);
    close_file(out);
}
