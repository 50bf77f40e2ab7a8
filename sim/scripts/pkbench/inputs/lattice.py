"""Operands for ML-KEM and ML-DSA, made by kyber-py and dilithium-py."""

import copy
from collections.abc import Mapping
from typing import Any

from dilithium_py import ml_dsa
from kyber_py import ml_kem

from pkbench.inputs.fields import pack
from pkbench.inputs.stream import RandomStream

_SEED_BYTES = 32
_MESSAGE_BYTES = 32
_NO_CONTEXT = b""


def kem(params: Mapping[str, Any], coins: bytes = b"") -> Any:
    """The host's ML-KEM for the workload's parameter set, drawing `coins` as its randomness."""
    return _drawing(getattr(ml_kem, f"ML_KEM_{params['set']}"), coins)


def dsa(params: Mapping[str, Any], coins: bytes = b"") -> Any:
    """The host's ML-DSA for the workload's parameter set, drawing `coins` as its randomness."""
    return _drawing(getattr(ml_dsa, f"ML_DSA_{params['set']}"), coins)


def _drawing(shared: Any, coins: bytes) -> Any:
    scheme = copy.copy(shared)
    scheme.random_bytes = lambda _count: coins
    return scheme


def kem_keygen(params: Mapping[str, Any], seed: int) -> bytes:
    return pack(RandomStream(seed).take(2 * _SEED_BYTES))


def encaps(params: Mapping[str, Any], seed: int) -> bytes:
    stream = RandomStream(seed)
    public_key, _ = kem(params).key_derive(stream.take(2 * _SEED_BYTES))
    return pack(public_key, stream.take(_SEED_BYTES))


def decaps(params: Mapping[str, Any], seed: int) -> bytes:
    stream = RandomStream(seed)
    public_key, secret_key = kem(params).key_derive(stream.take(2 * _SEED_BYTES))
    _, ciphertext = kem(params, stream.take(_SEED_BYTES)).encaps(public_key)
    return pack(secret_key, ciphertext)


def dsa_keygen(params: Mapping[str, Any], seed: int) -> bytes:
    return pack(RandomStream(seed).take(_SEED_BYTES))


def sign(params: Mapping[str, Any], seed: int) -> bytes:
    stream = RandomStream(seed)
    _, secret_key = dsa(params).key_derive(stream.take(_SEED_BYTES))
    return pack(secret_key, _NO_CONTEXT, stream.take(_MESSAGE_BYTES), stream.take(_SEED_BYTES))


def verify(params: Mapping[str, Any], seed: int) -> bytes:
    stream = RandomStream(seed)
    public_key, secret_key = dsa(params).key_derive(stream.take(_SEED_BYTES))
    message = stream.take(_MESSAGE_BYTES)
    signature = dsa(params, stream.take(_SEED_BYTES)).sign(secret_key, message)
    return pack(public_key, signature, _NO_CONTEXT, message, stream.take(_MESSAGE_BYTES))
