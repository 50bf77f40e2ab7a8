"""ECDSA as FIPS 186-4 defines it."""

from pkbench.crypto.curves.curve import Curve, Point


def leftmost_bits(digest: bytes, order: int) -> int:
    """The digest as a number no wider than the group order."""
    return int.from_bytes(digest) >> max(0, 8 * len(digest) - order.bit_length())


def sign(curve: Curve, private: int, nonce: int, digest: bytes) -> tuple[int, int]:
    point, n = curve.multiply(nonce, curve.base), curve.order
    assert point is not None and n is not None
    r = point[0] % n
    return r, (leftmost_bits(digest, n) + private * r) * pow(nonce, -1, n) % n


def verify(curve: Curve, public: Point, digest: bytes, r: int, s: int) -> bool:
    n = curve.order
    assert n is not None
    if not (0 < r < n and 0 < s < n):
        return False
    w = pow(s, -1, n)
    point = curve.add(
        curve.multiply(leftmost_bits(digest, n) * w % n, curve.base),
        curve.multiply(r * w % n, public),
    )
    return point is not None and point[0] % n == r
