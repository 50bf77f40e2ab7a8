"""GF(2^m) in a polynomial basis. Bit i of an integer is the coefficient of t^i."""

from dataclasses import dataclass
from functools import cached_property


@dataclass(frozen=True)
class BinaryField:
    """`degrees` are those of the reduction polynomial's terms, highest first: (233, 74, 0)."""

    degrees: tuple[int, ...]

    @property
    def m(self) -> int:
        return self.degrees[0]

    @cached_property
    def polynomial(self) -> int:
        return sum(1 << degree for degree in self.degrees)

    def reduce(self, value: int) -> int:
        m, *lower = self.degrees
        while excess := value >> m:
            value ^= excess << m
            for degree in lower:
                value ^= excess << degree
        return value

    def multiply(self, a: int, b: int) -> int:
        low = [0, a]
        for half in range(1, 8):
            even = low[half] << 1
            low += even, even ^ a
        high = [multiple << 4 for multiple in low]
        product = 0
        for byte in b.to_bytes((b.bit_length() + 7) // 8):
            product = (product << 8) ^ high[byte >> 4] ^ low[byte & 15]
        return self.reduce(product)

    def square(self, a: int) -> int:
        # Squaring moves bit i to bit 2i, and so does reading binary digits in base 4.
        return self.reduce(int(f"{a:b}", 4))

    def square_root(self, a: int) -> int:
        for _ in range(self.m - 1):
            a = self.square(a)
        return a

    def divide(self, a: int, b: int) -> int:
        common, inverse = _euclid(b, self.polynomial)
        if common != 1:
            raise ZeroDivisionError("the divisor has no inverse in this field")
        return self.multiply(a, inverse)

    def solve_quadratic(self, c: int) -> int | None:
        """One z with z^2 + z = c, or None. The other is z + 1."""
        # z -> z^2 + z is linear over GF(2), so elimination works for even m as well as odd.
        pivots: dict[int, tuple[int, int]] = {}

        def eliminate(image: int, z: int) -> tuple[int, int]:
            while pivot := pivots.get(image.bit_length()):
                image, z = image ^ pivot[0], z ^ pivot[1]
            return image, z

        for degree in range(1, self.m):
            image, z = eliminate(self.square(1 << degree) ^ (1 << degree), 1 << degree)
            pivots[image.bit_length()] = image, z
        rest, z = eliminate(c, 0)
        return None if rest else z

    def is_irreducible(self) -> bool:
        """Rabin's test: t^(2^m) = t, and no factor has a degree that properly divides m."""
        t = power = 0b10
        for step in range(1, self.m):
            power = self.square(power)
            if self.m % step == 0 and _euclid(power ^ t, self.polynomial)[0] != 1:
                return False
        return self.square(power) == t


def _euclid(a: int, modulus: int) -> tuple[int, int]:
    """The polynomials' greatest common divisor, and what to multiply `a` by to get it."""
    u, v, u_factor, v_factor = a, modulus, 1, 0
    while u:
        shift = u.bit_length() - v.bit_length()
        if shift < 0:
            u, v, u_factor, v_factor, shift = v, u, v_factor, u_factor, -shift
        u ^= v << shift
        u_factor ^= v_factor << shift
    return v, v_factor
