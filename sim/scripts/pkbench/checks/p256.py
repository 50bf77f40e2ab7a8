"""The hand-tuned P-256 workloads, against `cryptography`."""

from collections.abc import Mapping
from typing import Any

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.asymmetric.utils import Prehashed, encode_dss_signature
from cryptography.hazmat.primitives.hashes import SHA256

from pkbench.errors import RunError
from pkbench.inputs.fields import answers, expect, expect_verdicts, operands
from pkbench.inputs.p256 import NUMBER_BYTES
from pkbench.job import Output
from pkbench.program import Program


def keygen(program: Program, output: Output, params: Mapping[str, Any]) -> None:
    point = _private_key(*operands(program)).public_key().public_numbers()
    x, y = (each.to_bytes(NUMBER_BYTES) for each in (point.x, point.y))
    expect(output, {"public key's x": x, "public key's y": y})


def ecdh(program: Program, output: Output, params: Mapping[str, Any]) -> None:
    secret, x, y = operands(program)
    expect(output, {"shared secret": _private_key(secret).exchange(ec.ECDH(), _public_key(x, y))})


def sign(program: Program, output: Output, params: Mapping[str, Any]) -> None:
    secret, _, digest = operands(program)
    r, s = answers(output, 2)
    if not _accepts(_private_key(secret).public_key(), r, s, digest):
        raise RunError("the signature does not verify on the host")


def verify(program: Program, output: Output, params: Mapping[str, Any]) -> None:
    x, y, r, s, *digests = operands(program)
    expect_verdicts(output, *(_accepts(_public_key(x, y), r, s, each) for each in digests))


def _private_key(secret: bytes) -> ec.EllipticCurvePrivateKey:
    return ec.derive_private_key(int.from_bytes(secret), ec.SECP256R1())


def _public_key(x: bytes, y: bytes) -> ec.EllipticCurvePublicKey:
    return ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), b"\x04" + x + y)


def _accepts(key: ec.EllipticCurvePublicKey, r: bytes, s: bytes, digest: bytes) -> bool:
    signature = encode_dss_signature(int.from_bytes(r), int.from_bytes(s))
    try:
        key.verify(signature, digest, ec.ECDSA(Prehashed(SHA256())))
    except InvalidSignature:
        return False
    return True
