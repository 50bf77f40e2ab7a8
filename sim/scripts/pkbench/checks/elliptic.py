"""Checks of the elliptic-curve kernels. The host works out the one output that the seed allows."""

from collections.abc import Mapping
from typing import Any

from pkbench.checks.records import digest_of, expect_file, expect_record, expect_verdict, secrets_of
from pkbench.crypto.curves import Curve, Point, ecdsa, eces, record
from pkbench.crypto.curves.record import coordinates
from pkbench.job import Output
from pkbench.program import Program


def dh(program: Program, output: Output, params: Mapping[str, Any]) -> None:
    curve, secrets = _curve(program), secrets_of(program)
    shared = _times_base(curve, secrets.scalar(curve) * secrets.scalar(curve))
    expect_record(output, "shared.key", {"key": coordinates(shared)["x"]}, "key")


def sign(program: Program, output: Output, params: Mapping[str, Any]) -> None:
    curve = _curve(program)
    nonce = secrets_of(program).scalar(curve)
    r, s = ecdsa.sign(curve, _private_key(program), nonce, digest_of(program))
    expect_record(output, "input.sig", {"r": r, "s": s}, "signature")


def verify(program: Program, output: Output, params: Mapping[str, Any]) -> None:
    public, signature = _point(program, "public.key"), record.read(program.files["input.sig"])
    expect_verdict(output, ecdsa.verify(_curve(program), public, digest_of(program), **signature))


def elgamal(program: Program, output: Output, params: Mapping[str, Any]) -> None:
    curve, secrets = _curve(program), secrets_of(program)
    private, nonce = secrets.scalar(curve), secrets.scalar(curve)
    expected = (
        coordinates(_times_base(curve, nonce), "c1")
        | coordinates(_times_base(curve, 1 + nonce * private), "c2")
        | coordinates(curve.base, "m")
    )
    expect_record(output, "result.txt", expected, "ciphertext or message")


def keygen(program: Program, output: Output, params: Mapping[str, Any]) -> None:
    curve = _curve(program)
    private = secrets_of(program).scalar(curve)
    expected = {"d": private} | coordinates(_times_base(curve, private))
    expect_record(output, "pair.key", expected, "key pair")


def eces_encrypt(program: Program, output: Output, params: Mapping[str, Any]) -> None:
    curve, public = _curve(program), _point(program, "public.key")
    nonce = secrets_of(program).scalar(curve)
    ephemeral, ciphertext = eces.encrypt(curve, public, nonce, program.files["test.asc"])
    expect_record(output, "point.txt", coordinates(ephemeral), "point")
    expect_file(output, "test.enc", ciphertext, "ciphertext")


def eces_decrypt(program: Program, output: Output, params: Mapping[str, Any]) -> None:
    ephemeral, ciphertext = _point(program, "point.txt"), program.files["test.enc"]
    message = eces.decrypt(_curve(program), _private_key(program), ephemeral, ciphertext)
    expect_file(output, "test.asc", message, "message")


def _curve(program: Program) -> Curve:
    return record.read_curve(program.files["curve.txt"])


def _private_key(program: Program) -> int:
    return record.read(program.files["private.key"])["d"]


def _point(program: Program, name: str) -> Point:
    numbers = record.read(program.files[name])
    return numbers["x"], numbers["y"]


def _times_base(curve: Curve, scalar: int) -> Point:
    return curve.multiply(scalar % curve.order if curve.order else scalar, curve.base)
