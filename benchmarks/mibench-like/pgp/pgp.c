// Signs, compresses and armours a text as a PGP 2.6 message, or opens a message layer by layer.
//     e TEXT MESSAGE USER PASSPHRASE
//     d MESSAGE TEXT PASSPHRASE
// Both read config.txt, pubring.pgp and secring.pgp, and renew randseed.bin.
#include <string.h>

#include "armour.h"
#include "decrypt.h"
#include "packet.h"
#include "pool.h"
#include "settings.h"
#include "signature.h"
#include "zip.h"

static void compress_file(const char* from, const char* to) {
    trace("compressing %s into %s\n", from, to);
    FILE* in = open_file(from, "rb");
    FILE* out = open_file(to, "wb");
    write_open_header(out, COMPRESSED_DATA);
    putc(ALGORITHM_ZIP, out);
    deflate(in, out);
    close_file(in);
    close_file(out);
}

static void expand_file(const char* from, const char* to) {
    trace("expanding %s into %s\n", from, to);
    FILE* in = open_file(from, "rb");
    FILE* out = open_file(to, "wb");
    expect_packet(in, COMPRESSED_DATA);
    if (getc(in) != ALGORITHM_ZIP) {
        fail("unknown compression");
    }
    inflate(in, out);
    close_file(in);
    close_file(out);
}

static void encode(const char* text, const char* message, const char* user,
                   const char* passphrase) {
    if (is_armoured(text)) {
        report("%s is a message already, and is signed as it stands.\n", text);
    }
    const char* signed_text = new_temporary();
    sign_file(text, signed_text, user, passphrase);
    const char* compressed = new_temporary();
    compress_file(signed_text, compressed);
    wipe_temporary(signed_text);
    armour_file(compressed, message);
    wipe_temporary(compressed);
    report("The message is in %s.\n", message);
}

static void decode(const char* message, const char* text, const char* passphrase) {
    if (!is_armoured(message)) {
        fail("not an armoured message");
    }
    const char* layer = new_temporary();
    unarmour_file(message, layer);
    for (enum packet_type type = NO_PACKET; (type = first_packet(layer)) != SIGNATURE;) {
        const char* inner = new_temporary();
        if (type == SESSION_KEY) {
            decrypt_file(layer, inner, passphrase);
        } else {
            expand_file(layer, inner);
        }
        wipe_temporary(layer);
        layer = inner;
    }
    const char* verified = new_temporary();
    verify_file(layer, verified);
    wipe_temporary(layer);
    save_temporary(verified, text);
    report("The text is in %s.\n", text);
}

int main(int argc, char** argv) {
    read_settings("config.txt");
    report("A stand-in for PGP 2.6, with test keys only.\n");
    if (argc == 6 && strcmp(argv[1], "e") == 0) {
        encode(argv[2], argv[3], argv[4], argv[5]);
    } else if (argc == 5 && strcmp(argv[1], "d") == 0) {
        decode(argv[2], argv[3], argv[4]);
    } else {
        fail("usage: e TEXT MESSAGE USER PASSPHRASE, or d MESSAGE TEXT PASSPHRASE");
    }
    pool_renew_seed("randseed.bin");
    burn_stack();
    return 0;
}
