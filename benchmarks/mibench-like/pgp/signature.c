#include "signature.h"

#include "keyring.h"
#include "pool.h"
#include "settings.h"

// The signature's class and date are hashed after the text.
enum { SIGNED_FIELD_BYTES = 1 + DATE_BYTES, DIGEST_CHECK_BYTES = 2 };

// Hashes the rest of the file, and goes back to where it was.
static void hash(FILE* in, const uint8_t* signed_fields, uint8_t digest[MD5_BYTES]) {
    const long start = ftell(in);
    uint8_t buffer[DISK_BUFFER_BYTES];
    struct md5 md5;
    md5_start(&md5);
    while (!feof(in) && !ferror(in)) {
        md5_add(&md5, buffer, fread(buffer, 1, sizeof buffer, in));
    }
    md5_add(&md5, signed_fields, SIGNED_FIELD_BYTES);
    md5_finish(&md5, digest);
    burn(buffer, sizeof buffer);
    pool_add(digest, MD5_BYTES);
    if (fseek(in, start, SEEK_SET) != 0) {
        fail("cannot seek in a file");
    }
}

void sign_file(const char* from, const char* to, const char* user, const char* passphrase) {
    static const uint8_t binary_document_at_epoch[SIGNED_FIELD_BYTES] = {0};
    // Binary data, with no file name and no date.
    static const uint8_t literal_fields[2 + DATE_BYTES] = {'b'};
    trace("signing %s as %s\n", from, to);
    FILE* in = open_file(from, "rb");
    uint8_t digest[MD5_BYTES];
    hash(in, binary_document_at_epoch, digest);

    struct secret_key key;
    struct number signature;
    find_secret_key((struct wanted){.user = user}, passphrase, &key);
    rsa_sign(&key, digest, &signature);

    uint8_t body[MAX_PACKET_BYTES];
    struct span room = {body, sizeof body};
    put_integer(&room, PGP_VERSION, 1);
    put_integer(&room, SIGNED_FIELD_BYTES, 1);
    put(&room, binary_document_at_epoch, SIGNED_FIELD_BYTES);
    key_id(&key.public, take(&room, KEY_ID_BYTES));
    put_integer(&room, ALGORITHM_RSA, 1);
    put_integer(&room, ALGORITHM_MD5, 1);
    put(&room, digest, DIGEST_CHECK_BYTES);
    put_number(&room, &signature);
    burn(&key, sizeof key);

    FILE* out = open_file(to, "wb");
    write_header(out, SIGNATURE, room.next - body);
    write_bytes(out, body, room.next - body);
    const size_t text_bytes = bytes_left(in);
    write_header(out, LITERAL_DATA, sizeof literal_fields + text_bytes);
    write_bytes(out, literal_fields, sizeof literal_fields);
    copy_bytes(in, out, text_bytes);
    close_file(in);
    close_file(out);
}

// Reads up to the text of a literal packet, which must end the file, and gives the text's size.
static size_t open_literal(FILE* in) {
    const size_t body_bytes = expect_packet(in, LITERAL_DATA);
    if (body_bytes != bytes_left(in)) {
        fail("the text's length is wrong");
    }
    uint8_t mode_and_name_bytes[2];
    char name_and_date[UINT8_MAX + DATE_BYTES];
    read_bytes(in, mode_and_name_bytes, 2);
    const int name_bytes = mode_and_name_bytes[1];
    read_bytes(in, name_and_date, name_bytes + DATE_BYTES);
    trace("the text has mode %c and name '%.*s'\n", mode_and_name_bytes[0], name_bytes,
          name_and_date);
    return body_bytes - (2 + name_bytes + DATE_BYTES);
}

void verify_file(const char* from, const char* to) {
    trace("verifying %s, into %s\n", from, to);
    FILE* in = open_file(from, "rb");
    uint8_t body[MAX_PACKET_BYTES];
    struct span fields = read_body(in, expect_packet(in, SIGNATURE), body);
    if (take_integer(&fields, 2) != (PGP_VERSION << 8 | SIGNED_FIELD_BYTES)) {
        fail("not a version 3 signature");
    }
    uint8_t* signed_fields = take(&fields, SIGNED_FIELD_BYTES);
    struct public_key key;
    const uint8_t* id = take(&fields, KEY_ID_BYTES);
    find_public_key(id, &key);
    if (take_integer(&fields, 2) != (ALGORITHM_RSA << 8 | ALGORITHM_MD5)) {
        fail("not an RSA signature of an MD5 digest");
    }
    take(&fields, DIGEST_CHECK_BYTES);
    struct number signature;
    take_number(&fields, &signature);

    const size_t text_bytes = open_literal(in);
    uint8_t digest[MD5_BYTES];
    hash(in, signed_fields, digest);
    if (!rsa_verify(&key, digest, &signature)) {
        fail("bad signature");
    }
    struct span date = {signed_fields + 1, DATE_BYTES};
    report("Good signature, made %s.\n", date_text(take_integer(&date, DATE_BYTES)));
    if (!is_certified(id)) {
        report("Nothing vouches for the signer's name.\n");
    }
    FILE* out = open_file(to, "wb");
    copy_bytes(in, out, text_bytes);
    close_file(in);
    close_file(out);
}
