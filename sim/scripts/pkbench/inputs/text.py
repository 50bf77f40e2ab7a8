"""Generated ASCII text to hash, sign and encrypt. It does not depend on the seed."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from pkbench.inputs.stream import RandomStream

# The sizes of MiBench's input_small.asc and of the text that its pgp signs.
LARGE_BYTES = 311_824
SMALL_BYTES = 148

# Letters repeat in rough proportion to their frequency in English.
_LETTERS = "eeeeeeettttaaaaooooiiiinnnnsssshhhrrrddllccuummwffggyppbvkjxqz"


def large(params: Mapping[str, Any], seed: int) -> bytes:
    return _text(LARGE_BYTES)


def small(params: Mapping[str, Any], seed: int) -> bytes:
    """`params["bytes"]` of text, 148 unless given."""
    return _text(int(params.get("bytes", SMALL_BYTES)))


@cache
def _text(size_bytes: int) -> bytes:
    """Lines of made-up words, the last ended by a line feed like the rest."""
    stream = RandomStream(0)
    words = [
        "".join(_LETTERS[stream.word() % len(_LETTERS)] for _ in range(2 + stream.word() % 7))
        for _ in range(1000)
    ]
    text = bytearray()
    while len(text) < size_bytes:
        line = " ".join(words[stream.word() % len(words)] for _ in range(11))
        text += f"{line.capitalize()}.\n".encode()
    return bytes(text[: size_bytes - 1]) + b"\n" if size_bytes > 0 else b""
