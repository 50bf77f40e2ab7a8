"""The tables of the MiBench-like programs, as C headers computed from their definitions."""

import math
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

_BLOWFISH_SUBKEYS = 18
_BLOWFISH_WORDS = _BLOWFISH_SUBKEYS + 4 * 256


def blowfish(params: Mapping[str, Any], seed: int) -> bytes:
    """The initial subkeys and S-boxes, which are the fraction of pi."""
    words = _pi_words()
    boxes = [words[start : start + 256] for start in range(_BLOWFISH_SUBKEYS, len(words), 256)]
    return _definition("struct blowfish DIGITS_OF_PI", [words[:_BLOWFISH_SUBKEYS], boxes])


def aes(params: Mapping[str, Any], seed: int) -> bytes:
    """For each direction and row, the S-box followed by MixColumns, and the S-box alone."""
    box = _aes_box()
    inverse_box = [box.index(byte) for byte in range(256)]
    tables = {
        "FORWARD": (box, (2, 1, 1, 3)),
        "FORWARD_LAST": (box, (1, 0, 0, 0)),
        "INVERSE": (inverse_box, (14, 9, 13, 11)),
        "INVERSE_LAST": (inverse_box, (1, 0, 0, 0)),
    }
    header = b""
    for name, (outputs, factors) in tables.items():
        columns = [bytes(_times(byte, factor) for factor in factors) for byte in outputs]
        rows = [
            [int.from_bytes(column[4 - row :] + column[: 4 - row], "little") for column in columns]
            for row in range(4)
        ]
        header += _definition(f"uint32_t {name}[4][256]", rows)
    return header


def md5(params: Mapping[str, Any], seed: int) -> bytes:
    return _definition("uint32_t SINES[64]", [int(abs(math.sin(t)) * 2**32) for t in range(1, 65)])


def _definition(declaration: str, values: Sequence[Any]) -> bytes:
    def braced(value: Any) -> str:
        if isinstance(value, int):
            return f"0x{value:08X}"
        return "{" + ",\n".join(map(braced, value)) + "}"

    return f"static const {declaration} = {braced(values)};\n".encode()


@cache
def _pi_words() -> list[int]:
    """By Machin's formula, in fixed point with 64 guard bits."""
    bits = 32 * _BLOWFISH_WORDS + 64

    def arctan_of_inverse(x: int) -> int:
        total, power, divisor = 0, (1 << bits) // x, 1
        while power:
            total += power // divisor if divisor % 4 == 1 else -(power // divisor)
            power, divisor = power // (x * x), divisor + 2
        return total

    pi = 16 * arctan_of_inverse(5) - 4 * arctan_of_inverse(239)
    return [pi >> (bits - 32 * word) & 0xFFFFFFFF for word in range(1, _BLOWFISH_WORDS + 1)]


def _times(a: int, b: int) -> int:
    """The product in AES's field."""
    product = 0
    while b:
        product ^= a * (b & 1)
        a, b = a << 1 ^ (a >> 7) * 0x11B, b >> 1
    return product


def _aes_box() -> list[int]:
    """Inversion in the field, whose generator is 3, then the affine map of FIPS 197."""
    powers = [1]
    while len(powers) < 255:
        powers.append(_times(powers[-1], 3))
    inverse = {0: 0} | {power: powers[-exponent] for exponent, power in enumerate(powers)}
    box = []
    for byte in range(256):
        x = inverse[byte]
        spread = x ^ x << 1 ^ x << 2 ^ x << 3 ^ x << 4
        box.append((spread ^ spread >> 8 ^ 0x63) & 0xFF)
    return box
