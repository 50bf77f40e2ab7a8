"""Operands for the library comparison. They depend on the seed, operation and size alone."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from pkbench.crypto.curves import BinaryCurve, Curve, PrimeCurve, named
from pkbench.inputs.stream import RandomStream

FILE_NAME = "operands.bin"
OPERANDS = 5
_DOMAIN_FIELDS = 4
_EXPONENTS = {"exp3": 3, "exp65537": 65537}
# Long enough for every library to run its windowed loop, without doubling the simulation.
_WARM_UP_EXPONENT_BITS = 64
# A GCD of 1 could be right by luck, so the operands share a factor of this size.
_COMMON_FACTOR_BITS = 16


def integers(params: Mapping[str, Any], seed: int) -> bytes:
    stream, operation, bits = RandomStream(seed), params["operation"], params["bits"]
    warm_up = _integer_operands(stream, operation, bits, _WARM_UP_EXPONENT_BITS)
    measured = _integer_operands(stream, operation, bits, bits)
    result_bits = 2 * bits if operation == "mul" else bits
    return _encode((result_bits, 0, 0, 0), warm_up, measured)


def points(params: Mapping[str, Any], seed: int) -> bytes:
    stream, curve = RandomStream(seed), named(params["curve"])
    domain = (curve.bits, _field(curve), curve.a, curve.b)
    return _encode(domain, _point_operands(stream, curve), _point_operands(stream, curve))


def measured_operands(content: bytes) -> list[int]:
    """The operands of the measured call, read back from the guest's input."""
    numbers = []
    while content:
        end = 2 + int.from_bytes(content[:2])
        numbers.append(int.from_bytes(content[2:end]))
        content = content[end:]
    return numbers[_DOMAIN_FIELDS + OPERANDS :]


def _encode(domain: Sequence[int], *calls: Sequence[int]) -> bytes:
    """The format that benchmarks/bignum/harness.c reads."""
    numbers = list(domain)
    for operands in calls:
        numbers += [*operands, *[0] * (OPERANDS - len(operands))]
    digits = [number.to_bytes((number.bit_length() + 7) // 8) for number in numbers]
    return b"".join(len(number).to_bytes(2) + number for number in digits)


def _exactly(stream: RandomStream, bits: int) -> int:
    return int.from_bytes(stream.take((bits + 7) // 8)) % (1 << bits) | 1 << (bits - 1)


def _integer_operands(
    stream: RandomStream, operation: str, bits: int, exponent_bits: int
) -> tuple[int, ...]:
    if operation == "mul":
        return _exactly(stream, bits), _exactly(stream, bits)
    if operation == "gcd":
        factor = _exactly(stream, _COMMON_FACTOR_BITS) | 1
        first, second = _exactly(stream, bits), _exactly(stream, bits)
        return first - first % factor, second - second % factor
    while True:
        base, modulus = _exactly(stream, bits), _exactly(stream, bits) | 1
        if base < modulus and math.gcd(base, modulus) == 1:
            break
    if operation == "inv":
        return base, 0, modulus
    return base, _EXPONENTS.get(operation) or _exactly(stream, exponent_bits), modulus


def _field(curve: Curve) -> int:
    if isinstance(curve, BinaryCurve):
        return sum(1 << degree for degree in curve.field.degrees)
    assert isinstance(curve, PrimeCurve)
    return curve.p


def _point_operands(stream: RandomStream, curve: Curve) -> tuple[int, ...]:
    # Short multiples of the base point look as random as any, and are quick to make.
    first = curve.multiply(_exactly(stream, 32), curve.base)
    second = curve.multiply(_exactly(stream, 33), curve.base)
    assert first is not None and second is not None and curve.order is not None
    return *first, *second, _exactly(stream, curve.order.bit_length() - 1)
