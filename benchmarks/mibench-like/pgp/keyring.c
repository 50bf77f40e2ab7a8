#include "keyring.h"

#include <string.h>

#include "settings.h"

void key_id(const struct public_key* key, uint8_t id[KEY_ID_BYTES]) {
    number_to_bytes(&key->n, id, KEY_ID_BYTES);
}

static const char PUBLIC_RING[] = "pubring.pgp";
static const char SECRET_RING[] = "secring.pgp";

static const char* id_text(const uint8_t id[KEY_ID_BYTES]) {
    static char text[KEY_ID_BYTES + 1];
    snprintf(text, sizeof text, "%02X%02X%02X%02X", id[4], id[5], id[6], id[7]);
    return text;
}

// Gives the place in the ring at which the key's packet starts.
static long search(const char* ring, struct wanted wanted, struct public_key* key) {
    if (!file_exists(ring)) {
        fail("a key ring is missing");
    }
    trace("searching %s for %s\n", ring, wanted.id ? id_text(wanted.id) : wanted.user);
    FILE* in = open_file(ring, "rb");
    for (long key_place = -1;;) {
        const long place = ftell(in);
        const struct header header = read_header(in);
        uint8_t room[MAX_PACKET_BYTES + 1];
        if (header.type == NO_PACKET) {
            fail("the key is not in the ring");
        } else if (header.type == PUBLIC_KEY || header.type == SECRET_KEY) {
            struct span body = read_body(in, header.body_bytes, room);
            take_public_key(&body, key);
            key_place = place;
        } else if (header.type == USER_ID && key_place >= 0) {
            room[read_body(in, header.body_bytes, room).left] = '\0';
            uint8_t id[KEY_ID_BYTES];
            key_id(key, id);
            if (wanted.id ? memcmp(id, wanted.id, sizeof id) == 0
                          : strstr((char*)room, wanted.user) != NULL) {
                report("Key of %s: %u bits, ID %s, made %s\n", (char*)room, number_bits(&key->n),
                       id_text(id), date_text(key->created));
                close_file(in);
                return key_place;
            }
        } else if (header.body_bytes > MAX_PACKET_BYTES ||
                   fseek(in, (long)header.body_bytes, SEEK_CUR) != 0) {
            fail("the ring is damaged");
        }
    }
}

static FILE* open_at(const char* ring, long place) {
    FILE* in = open_file(ring, "rb");
    if (fseek(in, place, SEEK_SET) != 0) {
        fail("the ring is damaged");
    }
    return in;
}

void find_public_key(const uint8_t id[KEY_ID_BYTES], struct public_key* key) {
    enum { DISABLED = 0x20 };
    uint8_t room[MAX_PACKET_BYTES];
    FILE* in = open_at(PUBLIC_RING, search(PUBLIC_RING, (struct wanted){.id = id}, key));
    read_body(in, expect_packet(in, PUBLIC_KEY), room);
    struct span trust = read_body(in, expect_packet(in, TRUST), room);
    if (take_integer(&trust, 1) & DISABLED) {
        fail("the key is disabled");
    }
    close_file(in);
}

bool is_certified(const uint8_t id[KEY_ID_BYTES]) {
    enum { FULLY_VALID = 3 };
    uint8_t room[MAX_PACKET_BYTES];
    struct public_key key;
    FILE* in = open_at(PUBLIC_RING, search(PUBLIC_RING, (struct wanted){.id = id}, &key));
    read_body(in, expect_packet(in, PUBLIC_KEY), room);
    read_body(in, expect_packet(in, TRUST), room);
    read_body(in, expect_packet(in, USER_ID), room);
    struct span trust = read_body(in, expect_packet(in, TRUST), room);
    close_file(in);
    return (take_integer(&trust, 1) & FULLY_VALID) == FULLY_VALID;
}

void find_secret_key(struct wanted wanted, const char* passphrase, struct secret_key* key) {
    uint8_t room[MAX_PACKET_BYTES];
    FILE* in = open_at(SECRET_RING, search(SECRET_RING, wanted, &key->public));
    struct span body = read_body(in, expect_packet(in, SECRET_KEY), room);
    close_file(in);
    unlock_secret_key(&body, passphrase, key);
    burn(room, sizeof room);
    report("The passphrase is right.\n");

    uint8_t id[KEY_ID_BYTES];
    struct public_key published;
    key_id(&key->public, id);
    find_public_key(id, &published);
    if (number_compare(&published.n, &key->public.n) != 0) {
        fail("the two rings disagree");
    }
}
