"""Operands for the AMCL workloads. Integers are big-endian, as AMCL reads them."""

import hashlib
from collections.abc import Mapping
from typing import Any

from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey

from pkbench.crypto.curves import ecdsa, named, record
from pkbench.crypto.curves.pairing import PAIRING_CURVES
from pkbench.inputs.fields import pack
from pkbench.inputs.secrets import Secrets
from pkbench.inputs.stream import RandomStream
from pkbench.paths import PARAMS

SCALAR_BYTES = 32
_MESSAGE_BYTES = 32
_UNCOMPRESSED = b"\x04"


def clamp(secret: bytes) -> bytes:
    """The scalar that RFC 7748 and RFC 8032 make of 32 little-endian bytes."""
    scalar = int.from_bytes(secret, "little") & ((1 << 254) - 8) | 1 << 254
    return scalar.to_bytes(SCALAR_BYTES)


def x25519(params: Mapping[str, Any], seed: int) -> bytes:
    stream = RandomStream(seed)
    peer = X25519PrivateKey.from_private_bytes(stream.take(SCALAR_BYTES)).public_key()
    return pack(clamp(stream.take(SCALAR_BYTES)), peer.public_bytes_raw()[::-1])


def ed25519(params: Mapping[str, Any], seed: int) -> bytes:
    """The scalar, then the private key that it comes from, which only the check reads."""
    private_key = RandomStream(seed).take(SCALAR_BYTES)
    return pack(clamp(hashlib.sha512(private_key).digest()[:SCALAR_BYTES]), private_key)


def ecdsa_sign(params: Mapping[str, Any], seed: int) -> bytes:
    secret, nonce, message = _ecdsa_secrets(Secrets(seed))
    return pack(*_sized(SCALAR_BYTES, secret, nonce), message)


def ecdsa_verify(params: Mapping[str, Any], seed: int) -> bytes:
    curve, secrets = named("p256"), Secrets(seed)
    secret, nonce, message = _ecdsa_secrets(secrets)
    public_key = curve.multiply(secret, curve.base)
    assert public_key is not None
    signature = ecdsa.sign(curve, secret, nonce, hashlib.sha256(message).digest())
    return pack(
        _UNCOMPRESSED + b"".join(_sized(SCALAR_BYTES, *public_key)),
        *_sized(SCALAR_BYTES, *signature),
        message,
        _message(secrets),
    )


def rsa_encrypt(params: Mapping[str, Any], seed: int) -> bytes:
    key, size = _rsa_key(params)
    return pack(*_sized(size, key["n"], Secrets(seed).below(key["n"])))


def rsa_decrypt(params: Mapping[str, Any], seed: int) -> bytes:
    key, size = _rsa_key(params)
    # AMCL's CRT coefficient is 1/p modulo q, the other way round from PKCS #1's.
    halves = key["p"], key["q"], key["dp"], key["dq"], pow(key["p"], -1, key["q"])
    return pack(*_sized(size // 2, *halves), *_sized(size, Secrets(seed).below(key["n"])))


def pairing(params: Mapping[str, Any], seed: int) -> bytes:
    curve, secrets = PAIRING_CURVES[params["curve"]], Secrets(seed)
    (px, _), (py, _) = curve.g1_point(secrets.below(curve.p))
    qx, qy = curve.g2_point((secrets.below(curve.p), secrets.below(curve.p)))
    return pack(*_sized(curve.field_bytes, px, py, *qx, *qy))


def _rsa_key(params: Mapping[str, Any]) -> tuple[Mapping[str, int], int]:
    """The shipped test key, and its modulus's size in bytes."""
    bits = int(params["bits"])
    return record.read((PARAMS / "keys" / f"rsa{bits}.key").read_bytes()), bits // 8


def _ecdsa_secrets(secrets: Secrets) -> tuple[int, int, bytes]:
    """A private key, a nonce and a message."""
    curve = named("p256")
    return secrets.scalar(curve), secrets.scalar(curve), _message(secrets)


def _message(secrets: Secrets) -> bytes:
    return secrets.bits(8 * _MESSAGE_BYTES).to_bytes(_MESSAGE_BYTES)


def _sized(size: int, *values: int) -> list[bytes]:
    return [value.to_bytes(size) for value in values]
