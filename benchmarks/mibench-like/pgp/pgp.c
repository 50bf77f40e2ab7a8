// Signs a small text as a PGP 2.6 message, or verifies one and writes out its text.
//     e TEXT MESSAGE SECRET-KEY PASSPHRASE
//     d MESSAGE TEXT PUBLIC-KEY
#include <string.h>

#include "armour.h"
#include "pkbench.h"
#include "rsa.h"

enum {
    MAX_FILE_BYTES = 4096,
    DATE_BYTES = 4,
    KEY_ID_BYTES = 8,
    DIGEST_CHECK_BYTES = 2,
    // The signature's class and date are hashed after the text.
    SIGNED_FIELD_BYTES = 1 + DATE_BYTES,
    // All of a signature packet but the digits of its number.
    SIGNATURE_FIELD_BYTES = 2 + SIGNED_FIELD_BYTES + KEY_ID_BYTES + 2 + DIGEST_CHECK_BYTES + 2,
};

static uint8_t key_file[MAX_FILE_BYTES];
static uint8_t text_file[MAX_FILE_BYTES];
static uint8_t packets[MAX_FILE_BYTES];

static FILE* open_file(const char* name, const char* mode) {
    FILE* file = fopen(name, mode);
    if (!file) {
        fail("cannot open a file");
    }
    return file;
}

static void hash(struct span text, const uint8_t* signed_fields, uint8_t digest[MD5_BYTES]) {
    struct md5 md5;
    md5_start(&md5);
    md5_add(&md5, text.next, text.left);
    md5_add(&md5, signed_fields, SIGNED_FIELD_BYTES);
    md5_finish(&md5, digest);
}

static int encode(const char* text_name, const char* message_name, struct span key_packet,
                  const char* passphrase) {
    static const uint8_t binary_document_at_epoch[SIGNED_FIELD_BYTES] = {0};
    static struct secret_key key;
    struct span key_body = take_packet(&key_packet, SECRET_KEY);
    unlock_secret_key(&key_body, passphrase, &key);

    const struct span text = read_file(text_name, (struct span){text_file, sizeof text_file});
    uint8_t digest[MD5_BYTES];
    hash(text, binary_document_at_epoch, digest);
    struct number signature;
    pkbench_region_start();
    rsa_sign(&key, digest, &signature);
    pkbench_region_stop();

    struct span room = {packets, sizeof packets};
    put_packet_header(&room, SIGNATURE, SIGNATURE_FIELD_BYTES + (number_bits(&signature) + 7) / 8);
    put_integer(&room, PGP_VERSION, 1);
    put_integer(&room, SIGNED_FIELD_BYTES, 1);
    put(&room, binary_document_at_epoch, SIGNED_FIELD_BYTES);
    number_to_bytes(&key.public.n, take(&room, KEY_ID_BYTES), KEY_ID_BYTES);
    put_integer(&room, ALGORITHM_RSA, 1);
    put_integer(&room, ALGORITHM_MD5, 1);
    put(&room, digest, DIGEST_CHECK_BYTES);
    put_number(&room, &signature);

    // Binary data, with no file name and no date.
    put_packet_header(&room, LITERAL_DATA, 2 + DATE_BYTES + text.left);
    put_integer(&room, 'b', 1);
    put_integer(&room, 0, 1);
    put_integer(&room, 0, DATE_BYTES);
    put(&room, text.next, text.left);

    FILE* out = open_file(message_name, "w");
    write_armoured(out, (struct span){packets, room.next - packets});
    return fclose(out) != 0;
}

static int decode(const char* message_name, const char* text_name, struct span key_packet) {
    static struct public_key key;
    struct span key_body = take_packet(&key_packet, PUBLIC_KEY);
    take_public_key(&key_body, &key);

    FILE* in = open_file(message_name, "r");
    struct span message = read_armoured(in, (struct span){packets, sizeof packets});
    fclose(in);

    struct span fields = take_packet(&message, SIGNATURE);
    if (take_integer(&fields, 2) != (PGP_VERSION << 8 | SIGNED_FIELD_BYTES)) {
        fail("not a version 3 signature");
    }
    const uint8_t* signed_fields = take(&fields, SIGNED_FIELD_BYTES);
    take(&fields, KEY_ID_BYTES);
    if (take_integer(&fields, 2) != (ALGORITHM_RSA << 8 | ALGORITHM_MD5)) {
        fail("not an RSA signature of an MD5 digest");
    }
    take(&fields, DIGEST_CHECK_BYTES);
    struct number signature;
    take_number(&fields, &signature);

    struct span text = take_packet(&message, LITERAL_DATA);
    take(&text, 1);
    const size_t name_bytes = take_integer(&text, 1);
    take(&text, name_bytes + DATE_BYTES);
    uint8_t digest[MD5_BYTES];
    hash(text, signed_fields, digest);
    pkbench_region_start();
    const bool good = rsa_verify(&key, digest, &signature);
    pkbench_region_stop();
    if (!good) {
        fail("bad signature");
    }

    FILE* out = open_file(text_name, "wb");
    const size_t written = fwrite(text.next, 1, text.left, out);
    return fclose(out) != 0 || written != text.left;
}

int main(int argc, char** argv) {
    const struct span key_room = {key_file, sizeof key_file};
    if (argc == 6 && strcmp(argv[1], "e") == 0) {
        return encode(argv[2], argv[3], read_file(argv[4], key_room), argv[5]);
    }
    if (argc == 5 && strcmp(argv[1], "d") == 0) {
        return decode(argv[2], argv[3], read_file(argv[4], key_room));
    }
    fail("usage: e TEXT MESSAGE SECRET-KEY PASSPHRASE, or d MESSAGE TEXT PUBLIC-KEY");
}
