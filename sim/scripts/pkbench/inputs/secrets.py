"""The secrets that a public-key kernel draws from its seed (benchmarks/public-key/support)."""

from pkbench.crypto.curves import Curve
from pkbench.inputs.stream import RandomStream


class Secrets:
    def __init__(self, seed: int) -> None:
        self._stream = RandomStream(seed)

    def bits(self, count: int) -> int:
        return int.from_bytes(self._stream.take((count + 7) // 8)) & ((1 << count) - 1)

    def below(self, bound: int) -> int:
        while not 0 < (secret := self.bits(bound.bit_length())) < bound:
            pass
        return secret

    def scalar(self, curve: Curve) -> int:
        return self.below(curve.order) if curve.order else self.bits(curve.bits)

    def padding(self, message: bytes, modulus_bits: int) -> bytes:
        """The non-zero bytes that fill `message` out to one block of PKCS #1 v1.5."""
        count = (modulus_bits + 7) // 8 - 3 - len(message)
        drawn = b""
        while len(drawn) < count:
            drawn += self._stream.take(1).strip(b"\x00")
        return drawn
