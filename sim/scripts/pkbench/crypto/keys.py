"""The groups and test keys under params/. Each follows from its label alone, so none is secret."""

import hashlib
import math
from collections.abc import Iterator
from itertools import count

from pkbench.crypto.curves import NIST_NAMES, Curve, named, record
from pkbench.crypto.curves.primality import is_prime

_RSA_EXPONENT = 65537
# The subgroup sizes that FIPS 186-4 pairs with each modulus.
_DSA_ORDER_BITS = {1024: 160, 2048: 224, 3072: 256}
# The offsets that make safe primes of pi's digits: RFC 2409 group 2, RFC 3526 groups 14 and 15.
_MODP_OFFSETS = {1024: 129093, 2048: 124476, 3072: 1690314}


def all_files() -> Iterator[tuple[str, bytes]]:
    """Each file's path under params/, and its content."""
    for bits in _DSA_ORDER_BITS:
        yield from classic_files(bits).items()
    for name in NIST_NAMES:
        private, public = curve_key_files(named(name))
        yield f"keys/{name}.key", private
        yield f"keys/{name}.pub", public


def classic_files(bits: int) -> dict[str, bytes]:
    modp, dsa, rsa = _modp_group(bits), _dsa_group(bits), rsa_key(bits)
    elgamal_x = _derive_below(f"elgamal {bits}", modp["p"] - 1)
    dsa_x = _derive_below(f"dsa {bits}", dsa["q"])
    records = {
        f"groups/modp{bits}.txt": modp,
        f"groups/dsa{bits}.txt": dsa,
        f"keys/elg{bits}.key": {"x": elgamal_x},
        f"keys/elg{bits}.pub": {"y": pow(modp["g"], elgamal_x, modp["p"])},
        f"keys/dsa{bits}.key": {"x": dsa_x},
        f"keys/dsa{bits}.pub": {"y": pow(dsa["g"], dsa_x, dsa["p"])},
        f"keys/rsa{bits}.key": rsa,
        f"keys/rsa{bits}.pub": {label: rsa[label] for label in ("bits", "n", "e")},
    }
    return {path: record.write(values) for path, values in records.items()}


def curve_private_key(curve: Curve) -> int:
    return _derive_below(f"curve {curve.base[0]:X}", curve.order or curve.field_size)


def curve_key_files(curve: Curve) -> tuple[bytes, bytes]:
    """The private key's file and the public key's."""
    d = curve_private_key(curve)
    return record.write({"d": d}), record.write(record.coordinates(curve.multiply(d, curve.base)))


def _derive_below(label: str, bound: int) -> int:
    return _derive_bits(label, bound.bit_length() + 64) % (bound - 1) + 1


def _derive_bits(label: str, bits: int) -> int:
    digest = hashlib.shake_256(f"pkbench {label}".encode()).digest((bits + 7) // 8)
    return int.from_bytes(digest) >> (-bits % 8)


def _derive_prime(label: str, bits: int, step: int = 2) -> int:
    """A prime that is 1 mod `step`. Its top two bits are set, so a product of two is full width."""
    start = _derive_bits(label, bits) | 0b11 << (bits - 2)
    return next(filter(is_prime, count(start - start % step + 1, step)))


def _modp_group(bits: int) -> dict[str, int]:
    middle = _scaled_pi(bits - 130) + _MODP_OFFSETS[bits]
    return {"bits": bits, "p": 2**bits - 2 ** (bits - 64) - 1 + 2**64 * middle, "g": 2}


def _scaled_pi(bits: int) -> int:
    """floor(2^bits pi), by Machin's formula."""
    guard = 64

    def arccot(x: int) -> int:
        total, power, term = 0, (1 << (bits + guard)) // x, 0
        while power:
            total += (-power if term % 2 else power) // (2 * term + 1)
            power //= x * x
            term += 1
        return total

    return (16 * arccot(5) - 4 * arccot(239)) >> guard


def _dsa_group(bits: int) -> dict[str, int]:
    q = _derive_prime(f"dsa {bits} q", _DSA_ORDER_BITS[bits])
    p = _derive_prime(f"dsa {bits} p", bits, step=2 * q)
    return {"bits": bits, "p": p, "q": q, "g": pow(2, (p - 1) // q, p)}


def rsa_key(bits: int) -> dict[str, int]:
    q, p = sorted(_derive_prime(f"rsa {bits} {factor}", bits // 2) for factor in "pq")
    d = pow(_RSA_EXPONENT, -1, math.lcm(p - 1, q - 1))
    # Decryption reads from the top and stops at qinv.
    crt = {"p": p, "q": q, "dp": d % (p - 1), "dq": d % (q - 1), "qinv": pow(q, -1, p)}
    return {"bits": bits} | crt | {"n": p * q, "e": _RSA_EXPONENT, "d": d}
