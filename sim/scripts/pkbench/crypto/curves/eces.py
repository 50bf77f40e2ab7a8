"""The elliptic-curve encryption scheme: a message XORed with the x of a fresh shared point."""

from pkbench.crypto.curves.curve import Curve, Point


def encrypt(curve: Curve, public: Point, nonce: int, message: bytes) -> tuple[Point, bytes]:
    return curve.multiply(nonce, curve.base), _mask(curve.multiply(nonce, public), message)


def decrypt(curve: Curve, private: int, ephemeral: Point, ciphertext: bytes) -> bytes:
    return _mask(curve.multiply(private, ephemeral), ciphertext)


def _mask(shared: Point, text: bytes) -> bytes:
    assert shared is not None
    return (int.from_bytes(text) ^ shared[0] % (1 << 8 * len(text))).to_bytes(len(text))
