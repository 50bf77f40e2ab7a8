"""The stand-ins on qemu-arm, against published vectors and independent arithmetic."""

import base64
import hashlib
import random
import zlib
from dataclasses import replace
from functools import cache

import pytest
from cryptography_vectors import open_vector_file
from support import guest, qemu

from pkbench import build, catalog, checks
from pkbench.errors import RunError
from pkbench.inputs import pgp, text
from pkbench.paths import BENCHMARKS

NAMES = [workload.info.name for workload in catalog.select(["mibench-like"])]
PGP = BENCHMARKS / "mibench-like/pgp"
FILES = ("files.c", "settings.c")


@cache
def program_of(name, profile="O3"):
    return build.build(catalog.select([name])[0], profile, 1).program


def vectors(path, size):
    """The cases of a file in NIST's layout, each of `size` lines."""
    with open_vector_file(path, "r") as lines:
        pairs = [
            line.strip().split(" = ") for line in lines if " = " in line and line[0] not in "#["
        ]
    assert pairs
    return [dict(pairs[start : start + size]) for start in range(0, len(pairs), size)]


def run_cipher(name, direction, case, data):
    argv = ("program.elf", direction, "in", "out", case["KEY"], case["IV"])
    return qemu.run(replace(program_of(name), argv=argv, files={"in": data}))


def with_pgp_sources(main, *sources):
    """A test's own `main`, compiled together with some of pgp's files."""
    headers = catalog.select(["pgp.enc"])[0].headers
    included = "".join(f'#include "{source}"\n' for source in sources)
    return guest.from_c(f"#include <stdio.h>\n{included}{main}", include=(PGP,), headers=headers)


def run_with_pgp_source(main, *sources, stdin):
    output = qemu.run(replace(with_pgp_sources(main, *sources), stdin=stdin))
    assert output.exit_status == 0
    return output.stdout


@pytest.mark.parametrize("profile", ["O3", "thumb"])
@pytest.mark.parametrize("name", NAMES)
def test_the_check_passes_the_real_output_and_fails_a_flipped_bit(name, profile):
    (workload,) = catalog.select([name])
    program = program_of(name, profile)
    output = qemu.run(program)
    checks.check(workload, program, output)

    def flipped(data):
        return data and data[:-2] + bytes([data[-2] ^ 1]) + data[-1:]

    files = {name: flipped(content) for name, content in output.files.items()}
    with pytest.raises(RunError):
        checks.check(workload, program, replace(output, stdout=flipped(output.stdout), files=files))


def test_the_texts_are_ascii_of_mibenchs_sizes():
    large, small = text.large({}, 1), text.small({}, 1)
    assert (len(large), len(small)) == (311_824, 148)
    assert large.decode("ascii").replace("\n", "").isprintable()
    assert large == text.large({}, 2)


def test_blowfish_gives_schneiers_cfb_vector():
    (case,) = vectors("ciphers/Blowfish/bf-cfb.txt", 5)
    plain, cipher = bytes.fromhex(case["PLAINTEXT"]), bytes.fromhex(case["CIPHERTEXT"])
    assert run_cipher("bf.enc", "e", case, plain).files["out"] == cipher
    assert run_cipher("bf.dec", "d", case, cipher).files["out"] == plain


def test_blowfish_gives_schneiers_ecb_vectors_for_keys_of_several_lengths():
    # CFB of a zero block is the cipher of the IV.
    for case in vectors("ciphers/Blowfish/bf-ecb.txt", 4)[::5]:
        output = run_cipher("bf.enc", "e", case | {"IV": case["PLAINTEXT"]}, bytes(8))
        assert output.files["out"] == bytes.fromhex(case["CIPHERTEXT"])


def test_aes_gives_nists_cbc_vectors_and_decrypts_them():
    for case in vectors("ciphers/AES/CBC/CBCMMT256.rsp", 5)[::3]:
        plain = bytes.fromhex(case["PLAINTEXT"])
        padded = run_cipher("rj.enc", "e", case, plain).files["out"]
        assert padded[:-16] == bytes.fromhex(case["CIPHERTEXT"])
        assert run_cipher("rj.dec", "d", case, padded).files["out"] == plain


def test_aes_pads_a_part_block_and_refuses_an_empty_ciphertext():
    case = vectors("ciphers/AES/CBC/CBCMMT256.rsp", 5)[0]
    padded = run_cipher("rj.enc", "e", case, b"x" * 21).files["out"]
    assert len(padded) == 32
    assert run_cipher("rj.dec", "d", case, padded).files["out"] == b"x" * 21
    assert run_cipher("rj.dec", "d", case, b"").exit_status == 1


def test_sha_gives_nists_vectors_on_both_sides_of_the_padding_boundary():
    cases = vectors("hashes/SHA1/SHA1ShortMsg.rsp", 3)
    for length in (0, 1, 55, 56, 63, 64):
        files = {"input.asc": bytes.fromhex(cases[length]["Msg"])[:length]}
        output = qemu.run(replace(program_of("sha"), files=files))
        assert output.stdout.decode() == cases[length]["MD"] + "\n"
    output = qemu.run(replace(program_of("sha"), files={"input.asc": bytes(8192)}))
    assert output.stdout.decode().strip() == hashlib.sha1(bytes(8192)).hexdigest()


def test_md5_gives_the_vectors_of_rfc_1321():
    main = """int main(void) {
        uint8_t data[100], digest[MD5_BYTES];
        struct md5 md5;
        md5_start(&md5);
        md5_add(&md5, data, fread(data, 1, sizeof data, stdin));
        md5_finish(&md5, digest);
        fwrite(digest, 1, MD5_BYTES, stdout);
    }"""
    for case in vectors("hashes/MD5/rfc-1321.txt", 3):
        message = bytes.fromhex(case["Msg"])[: int(case["Len"]) // 8]
        assert run_with_pgp_source(main, "md5.c", stdin=message).hex() == case["MD"]


def test_idea_gives_the_published_cfb_vectors():
    main = """int main(void) {
        uint8_t data[400];
        size_t count = fread(data, 1, sizeof data, stdin) - 24;
        struct idea cipher;
        idea_set_key(&cipher, data);
        idea_cfb_decrypt(&cipher, data + 16, data + 24, count);
        fwrite(data + 24, 1, count, stdout);
    }"""
    for case in vectors("ciphers/IDEA/idea-cfb.txt", 5)[::4]:
        given = bytes.fromhex(case["KEY"] + case["IV"] + case["CIPHERTEXT"])
        assert run_with_pgp_source(main, "idea.c", stdin=given).hex() == case["PLAINTEXT"]


def test_powers_equal_pythons_on_digits_that_stress_long_division():
    main = """int main(void) {
        uint8_t bytes[3][16];
        struct number x[3];
        while (fread(bytes, sizeof bytes, 1, stdin)) {
            for (int i = 0; i < 3; i++) number_from_bytes(&x[i], bytes[i], 16);
            number_power(&x[0], &x[0], &x[1], &x[2]);
            number_to_bytes(&x[0], bytes[0], 16);
            fwrite(bytes[0], 16, 1, stdout);
        }
    }"""
    chosen = random.Random(1)

    def number():
        digits = chosen.choices([0, 1, 0x7FFF, 0x8000, 0xFFFE, 0xFFFF], k=chosen.randint(1, 8))
        return sum(digit << 16 * place for place, digit in enumerate(digits))

    cases = [(number(), number(), max(2, number())) for _ in range(300)]
    given = b"".join(x.to_bytes(16) for case in cases for x in case)
    expected = b"".join(pow(*case).to_bytes(16) for case in cases)
    assert (
        run_with_pgp_source(main, *FILES, "number.c", "row.c", "power.c", stdin=given) == expected
    )


def test_the_armours_checksum_gives_the_catalogued_crc_24():
    assert b"\n=" + base64.b64encode(bytes.fromhex("21CF02")) in pgp.armour(b"123456789")


ZIP_MAIN = "int main(void) { (getchar() == 'd' ? deflate : inflate)(stdin, stdout); }"
ZIP_SOURCES = (*FILES, "codes.c", "block.c", "deflate.c", "inflate.c")
SAMPLES = {
    "empty": b"",
    "short": b"abcabcabcabd",
    "one window": text.large({}, 1)[:8192],
    "text": text.large({}, 1)[:30_000],
    "runs": bytes(20_000),
    "noise": random.Random(1).randbytes(9000),
    "skewed": bytes(int(random.Random(n).expovariate(0.5)) for n in range(9000)),
}


@pytest.mark.parametrize("sample", SAMPLES)
def test_deflate_and_inflate_agree_with_zlib(sample):
    data = SAMPLES[sample]
    ours = run_with_pgp_source(ZIP_MAIN, *ZIP_SOURCES, stdin=b"d" + data)
    assert zlib.decompress(ours, -13) == data
    assert len(ours) <= 1.25 * len(zlib.compress(data, wbits=-13)) + 100
    for level in (0, 9):
        theirs = zlib.compress(data, level, wbits=-13)
        assert run_with_pgp_source(ZIP_MAIN, *ZIP_SOURCES, stdin=b"i" + theirs) == data


def assert_refused(program, reason):
    output = qemu.run(program)
    assert (output.exit_status, output.stderr.splitlines()[-1]) == (1, reason)
    assert not {"test.txt", "test.asc"} & output.files.keys()


@pytest.mark.parametrize("name", ["pgp.enc", "pgp.dec"])
def test_pgp_refuses_a_wrong_passphrase(name):
    program = program_of(name)
    assert_refused(replace(program, argv=(*program.argv[:-1], "guess")), b"wrong passphrase")


def flip(data, position):
    changed = bytearray(data)
    changed[position] ^= 1
    return bytes(changed)


def test_pgp_refuses_a_tampered_message():
    program, params = program_of("pgp.dec"), catalog.select(["pgp.dec"])[0].params
    signed = pgp.signed(params, 1)
    sealed = pgp.encrypted(params, signed)
    cut = pgp.COMPRESSED_HEADER + zlib.compress(signed, wbits=-13)[:-9]
    unmended = pgp.armour(flip(signed, -1)).split(b"\n")[:-3] + pgp.armour(signed).split(b"\n")[-3:]
    for message, reason in (
        (pgp.armour(flip(sealed, -1)), b"bad signature"),
        (pgp.armour(flip(signed, 100)), b"bad signature"),
        (pgp.armour(flip(sealed, 100)), b"bad session key"),
        (pgp.armour(flip(sealed, 5)), b"the key is not in the ring"),
        (pgp.armour(cut), b"the compressed data is damaged"),
        (b"\n".join(unmended), b"bad armour checksum"),
    ):
        assert_refused(replace(program, files={**program.files, "test.asc": message}), reason)


def test_the_check_of_pgp_enc_fails_a_well_formed_message_with_a_wrong_signature():
    (workload,), program = catalog.select(["pgp.enc"]), program_of("pgp.enc")
    output = qemu.run(program)
    stream = zlib.compress(flip(pgp.signed(workload.params, 1), 100), wbits=-13)
    files = {**output.files, "test.asc": pgp.armour(pgp.COMPRESSED_HEADER + stream)}
    with pytest.raises(RunError, match="signed text"):
        checks.check(workload, program, replace(output, files=files))


def test_pgp_carries_the_tag_that_tells_its_rows_from_an_earlier_pgps():
    tags = {each.info.name: each.info.tags for each in catalog.select(["mibench-like"])}
    assert [name for name in tags if tags[name].get("revision") == "2"] == ["pgp.enc", "pgp.dec"]
