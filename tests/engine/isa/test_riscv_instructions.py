"""RISC-V's instructions against qemu-riscv32, and its cryptography against published vectors.

PKBENCH_RISCV_SEEDS=200 runs a million random instructions.
"""

import hashlib
import os
import struct

import pytest
from support import engine, riscv
from support.riscv_trials import program_text

from pkbench.bench import qemu

FULLEST = [riscv.machine("ibex", riscv.EVERYTHING)]
TRIALS = 5000


@pytest.mark.parametrize("seed", range(int(os.environ.get("PKBENCH_RISCV_SEEDS", "2"))))
def test_registers_and_memory_equal_qemu_s(seed):
    text, trials = program_text(seed, TRIALS)
    program = riscv.assembled(text)
    expected = qemu.run(program, core="ibex")
    assert expected.exit_status == 0 and len(expected.stdout) > 4 * TRIALS
    found = engine.run(program, FULLEST).output.stdout
    for number, trial in enumerate(trials):
        assert found[4 * number :][:4] == expected.stdout[4 * number :][:4], trial
    assert found == expected.stdout


def _results(lines, registers):
    """The bytes of some registers, after the lines have run."""
    stores = [f"sw {name}, {4 * at - 64}(sp)" for at, name in enumerate(registers)]
    write = f"li a0, 1\naddi a1, sp, -64\nli a2, {4 * len(registers)}\nli a7, 64\necall\nli a0, 0"
    program = riscv.assembled("\n".join([*lines, *stores, write]) + riscv.EXIT)
    return engine.run(program, FULLEST).output.stdout


def _load(prefix, block):
    return [f"li {prefix}{at}, {word}" for at, word in enumerate(struct.unpack("<4I", block))]


# From FIPS 197's appendix C.1: the state at the start of a round, its key, and the state after it.
# The decryptions are the equivalent inverse cipher's.
@pytest.mark.parametrize(
    ("instruction", "turn", "vectors"),
    [
        ("aes32esmi", 1, "00102030405060708090a0b0c0d0e0f0 d6aa74fdd2af72fadaa678f1d6ab76fe "
         "89d810e8855ace682d1843d8cb128fe4"),
        ("aes32esi", 1, "bd6e7c3df2b5779e0b61216e8b10b689 13111d7fe3944a17f307a78b4d2b30c5 "
         "69c4e0d86a7b0430d8cdb78070b4c55a"),
        ("aes32dsmi", -1, "7ad5fda789ef4e272bca100b3d9ff59f 13aa29be9c8faff6f770f58000f7bf03 "
         "54d990a16ba09ab596bbf40ea111702f"),
        ("aes32dsi", -1, "6353e08c0960e104cd70b751bacad0e7 000102030405060708090a0b0c0d0e0f "
         "00112233445566778899aabbccddeeff"),
    ],
)  # fmt: skip
def test_an_aes_round_gives_the_standard_s_state(instruction, turn, vectors):
    state, key, after = map(bytes.fromhex, vectors.split())
    mixing = [
        f"{instruction} s{column}, s{column}, t{(column + turn * row) % 4}, {row}"
        for column in range(4)
        for row in range(4)
    ]
    lines = [*_load("t", state), *_load("s", key), *mixing]
    assert _results(lines, ["s0", "s1", "s2", "s3"]) == after


def _turned(word, places, width):
    return (word >> places | word << width - places) % (1 << width)


# FIPS 180-4's functions, as two rotations and then a rotation or a shift.
@pytest.mark.parametrize(
    ("name", "narrow", "wide"),
    [
        ("sum0", (2, 13, 22), (28, 34, 39)),
        ("sum1", (6, 11, 25), (14, 18, 41)),
        ("sig0", (7, 18, 3), (1, 8, 7)),
        ("sig1", (17, 19, 10), (19, 61, 6)),
    ],
)
def test_sha_2_s_functions_are_the_standard_s(name, narrow, wide):
    def function(word, places, width):
        last = _turned(word, places[2], width) if "sum" in name else word >> places[2]
        return _turned(word, places[0], width) ^ _turned(word, places[1], width) ^ last

    block = hashlib.sha256(name.encode()).digest()[:16]
    low, high = ("r", "r") if "sum" in name else ("l", "h")
    lines = [
        *_load("t", block),
        f"sha256{name} s0, t0",
        f"sha512{name}{low} s1, t0, t1",
        f"sha512{name}{high} s2, t1, t0",
    ]
    word, doubleword = (int.from_bytes(block[:count], "little") for count in (4, 8))
    expected = struct.pack("<IQ", function(word, narrow, 32), function(doubleword, wide, 64))
    assert _results(lines, ["s0", "s1", "s2"]) == expected
