"""Checks of the MiBench-like programs against hashlib, zlib and the `cryptography` package."""

import base64
import hashlib
import zlib
from collections.abc import Mapping
from typing import Any

from pkbench.errors import RunError
from pkbench.inputs import ciphertext, pgp, text
from pkbench.job import Output
from pkbench.program import Program

# None of these programs takes a seed.
_SEED = 0
_PGP_WINDOW_BITS = 13


def blowfish_encrypted(program: Program, output: Output, params: Mapping[str, Any]) -> None:
    _expect(output, "output.enc", ciphertext.blowfish(params, _SEED))


def aes_encrypted(program: Program, output: Output, params: Mapping[str, Any]) -> None:
    _expect(output, "output.enc", ciphertext.aes(params, _SEED))


def decrypted(program: Program, output: Output, params: Mapping[str, Any]) -> None:
    _expect(output, "output.asc", text.large(params, _SEED))


def sha(program: Program, output: Output, params: Mapping[str, Any]) -> None:
    digest = hashlib.sha1(program.files["input.asc"], usedforsecurity=False).hexdigest()
    if output.stdout != f"{digest}\n".encode():
        raise RunError(f"printed {output.stdout[:80]!r}, but the SHA-1 is {digest}")


def pgp_signed(program: Program, output: Output, params: Mapping[str, Any]) -> None:
    _expect(output, "test.asc", pgp.message(params, _SEED))


def pgp_verified(program: Program, output: Output, params: Mapping[str, Any]) -> None:
    _expect(output, "test.txt", text.small(params, _SEED))


def pgp_compressed(program: Program, output: Output, params: Mapping[str, Any]) -> None:
    """Many streams inflate to the same packets, so it is the packets that are compared."""
    inflater = zlib.decompressobj(-_PGP_WINDOW_BITS)
    try:
        body = base64.b64decode(b"".join(output.files.get("test.asc", b"").splitlines()[2:-2]))
        stream = body.removeprefix(pgp.COMPRESSED_HEADER)
        _expect(output, "test.asc", pgp.armour(pgp.COMPRESSED_HEADER + stream))
        packets = inflater.decompress(stream)
    except (ValueError, zlib.error) as error:
        raise RunError(f"test.asc is not a compressed message: {error}") from error
    if packets != pgp.signed(params, _SEED) or not inflater.eof or inflater.unused_data:
        raise RunError("test.asc does not hold the signed text that the host computes")
    _expect(output, "randseed.bin", _renewed_seed(params))


def pgp_opened(program: Program, output: Output, params: Mapping[str, Any]) -> None:
    pgp_verified(program, output, params)
    _expect(output, "randseed.bin", _renewed_seed(params))


def _renewed_seed(params: Mapping[str, Any]) -> bytes:
    """The pool of pgp/pool.c, once it has taken in the text's digest and the old seed."""
    old = pgp.seed_file(params, _SEED)
    noise = _md5(text.small(params, _SEED) + pgp.SIGNED_FIELDS) + old
    pool, key = bytearray(len(old)), bytes(32)
    for start in range(0, len(noise), len(pool)):
        for place, byte in enumerate(noise[start : start + len(pool)]):
            pool[place] ^= byte
        for _ in range(2):
            for block in range(0, len(pool), 16):
                feedback = pool[block - 16 : block] if block else pool[-16:]
                for place, byte in enumerate(_md5(key + feedback), block):
                    pool[place] ^= byte
            key = bytes(pool[:32])
    return bytes(pool)


def _md5(data: bytes) -> bytes:
    return hashlib.md5(data, usedforsecurity=False).digest()


def _expect(output: Output, name: str, expected: bytes) -> None:
    if name not in output.files:
        raise RunError(f"wrote no {name}")
    if output.files[name] != expected:
        raise RunError(f"{name} differs from what the host computes")
