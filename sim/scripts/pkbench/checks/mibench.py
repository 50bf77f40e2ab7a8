"""Checks of the MiBench-like programs against hashlib and the `cryptography` package."""

import hashlib
from collections.abc import Mapping
from typing import Any

from pkbench.errors import RunError
from pkbench.inputs import ciphertext, pgp, text
from pkbench.job import Output
from pkbench.program import Program

# None of these programs takes a seed.
_SEED = 0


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


def _expect(output: Output, name: str, expected: bytes) -> None:
    if name not in output.files:
        raise RunError(f"wrote no {name}")
    if output.files[name] != expected:
        raise RunError(f"{name} differs from what the host computes")
