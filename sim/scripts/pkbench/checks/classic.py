"""Checks of DH, DSA, RSA and ElGamal. The host works out the one output that the seed allows."""

from collections.abc import Mapping
from typing import Any

from pkbench.checks.records import digest_of, expect_file, expect_record, expect_verdict, secrets_of
from pkbench.crypto import classic
from pkbench.crypto.curves import record
from pkbench.job import Output
from pkbench.program import Program


def dh(program: Program, output: Output, params: Mapping[str, Any]) -> None:
    group, secrets = _numbers(program, "group.txt"), secrets_of(program)
    exponent = secrets.bits(params["secret_bits"]) * secrets.bits(params["secret_bits"])
    expect_record(output, "shared.key", {"key": pow(group["g"], exponent, group["p"])}, "key")


def dssign(program: Program, output: Output, params: Mapping[str, Any]) -> None:
    group, private = _numbers(program, "group.txt"), _numbers(program, "private.key")["x"]
    nonce = secrets_of(program).below(group["q"])
    r, s = classic.dsa_sign(group, private, nonce, digest_of(program))
    expect_record(output, "input.sig", {"r": r, "s": s}, "signature")


def dsverify(program: Program, output: Output, params: Mapping[str, Any]) -> None:
    group, public = _numbers(program, "group.txt"), _numbers(program, "public.key")["y"]
    signature = _numbers(program, "input.sig")
    expect_verdict(output, classic.dsa_verify(group, public, digest_of(program), **signature))


def rsae(program: Program, output: Output, params: Mapping[str, Any]) -> None:
    key, message = _numbers(program, "public.key"), program.files["test.asc"]
    block = classic.pad(message, secrets_of(program).padding(message, key["bits"]))
    expect_record(output, "test.enc", {"c": classic.rsa_encrypt(key, block)}, "ciphertext")


def rsad(program: Program, output: Output, params: Mapping[str, Any]) -> None:
    key = _numbers(program, "private.key")
    block = classic.rsa_decrypt(key, _numbers(program, "test.enc")["c"])
    expect_file(output, "test.asc", classic.unpad(block, key["bits"]), "message")


def elge(program: Program, output: Output, params: Mapping[str, Any]) -> None:
    group, public = _numbers(program, "group.txt"), _numbers(program, "public.key")["y"]
    message, secrets = program.files["test.asc"], secrets_of(program)
    block = classic.pad(message, secrets.padding(message, group["bits"]))
    c1, c2 = classic.elgamal_encrypt(group, public, secrets.below(group["p"]), block)
    expect_record(output, "test.enc", {"c1": c1, "c2": c2}, "ciphertext")


def elgd(program: Program, output: Output, params: Mapping[str, Any]) -> None:
    group, private = _numbers(program, "group.txt"), _numbers(program, "private.key")["x"]
    block = classic.elgamal_decrypt(group, private, **_numbers(program, "test.enc"))
    expect_file(output, "test.asc", classic.unpad(block, group["bits"]), "message")


def _numbers(program: Program, name: str) -> dict[str, int]:
    return record.read(program.files[name])
