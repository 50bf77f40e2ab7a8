"""The host's pairing has the properties that define one."""

import pytest

from pkbench.crypto.curves.pairing import ONE, PAIRING_CURVES
from pkbench.crypto.curves.primality import is_prime

each_curve = pytest.mark.parametrize("name", PAIRING_CURVES)


@each_curve
def test_the_parameter_gives_primes_of_the_named_size(name):
    curve = PAIRING_CURVES[name]
    assert is_prime(curve.p) and is_prime(curve.order)
    assert curve.p.bit_length() == int(name[-3:])
    assert curve.p % 4 == 3


@each_curve
def test_is_bilinear_and_not_degenerate(name):
    curve = PAIRING_CURVES[name]
    p, q = curve.g1_point(5), curve.g2_point((7, 11))
    value = curve.pair(p, q)
    assert value != ONE
    assert curve.power(value, curve.order) == ONE
    a, b = 0x1234567, 0x89ABCDEF01
    assert curve.pair(curve.multiply(p, a), curve.multiply(q, b)) == curve.power(value, a * b)
