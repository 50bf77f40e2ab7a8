"""Operands for the hand-tuned P-256 workloads: big-endian numbers and digests of 32 bytes."""

from collections.abc import Mapping
from typing import Any

from pkbench.crypto.curves import ecdsa, named
from pkbench.inputs.fields import pack
from pkbench.inputs.secrets import Secrets

NUMBER_BYTES = 32


def keygen(params: Mapping[str, Any], seed: int) -> bytes:
    return _pack(*_scalars(seed, 1))


def ecdh(params: Mapping[str, Any], seed: int) -> bytes:
    secret, peers_secret = _scalars(seed, 2)
    return _pack(secret, *_public_key(peers_secret))


def sign(params: Mapping[str, Any], seed: int) -> bytes:
    """A private key, a nonce and a digest."""
    return _pack(*_scalars(seed, 3))


def verify(params: Mapping[str, Any], seed: int) -> bytes:
    secret, nonce, digest, other = _scalars(seed, 4)
    signature = ecdsa.sign(named("p256"), secret, nonce, digest.to_bytes(NUMBER_BYTES))
    return _pack(*_public_key(secret), *signature, digest, other)


def _scalars(seed: int, count: int) -> list[int]:
    secrets = Secrets(seed)
    return [secrets.scalar(named("p256")) for _ in range(count)]


def _public_key(secret: int) -> tuple[int, int]:
    curve = named("p256")
    point = curve.multiply(secret, curve.base)
    assert point is not None
    return point


def _pack(*numbers: int) -> bytes:
    return pack(*(number.to_bytes(NUMBER_BYTES) for number in numbers))
