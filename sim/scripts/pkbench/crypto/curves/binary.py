"""Curves y^2 + xy = x^3 + ax^2 + b over GF(2^m)."""

from dataclasses import dataclass

from pkbench.crypto.curves.curve import Curve, Point
from pkbench.crypto.curves.gf2m import BinaryField


@dataclass(frozen=True, kw_only=True)
class BinaryCurve(Curve):
    field: BinaryField

    @property
    def bits(self) -> int:
        return self.field.m

    @property
    def field_size(self) -> int:
        return 1 << self.field.m

    def contains(self, point: Point) -> bool:
        if point is None:
            return True
        x, y = point
        if not (0 <= x < self.field_size and 0 <= y < self.field_size):
            return False
        return self.field.multiply(y, x ^ y) == self._right_side(x)

    def negate(self, point: Point) -> Point:
        return point and (point[0], point[0] ^ point[1])

    def add(self, first: Point, second: Point) -> Point:
        if first is None or second is None:
            return first or second
        if second == self.negate(first):
            return None
        (x1, y1), (x2, y2), field = first, second, self.field
        slope = x1 ^ field.divide(y1, x1) if first == second else field.divide(y1 ^ y2, x1 ^ x2)
        x3 = field.square(slope) ^ slope ^ x1 ^ x2 ^ self.a
        return x3, field.multiply(slope, x1 ^ x3) ^ x3 ^ y1

    def multiply(self, scalar: int, point: Point) -> Point:
        """López and Dahab's ladder, which spares the inversion that each `add` costs."""
        if point is None:
            return None
        x, y = point
        if x == 0:  # the point of order two
            return point if scalar % 2 else None
        times, square, divide = self.field.multiply, self.field.square, self.field.divide

        # x1/z1 and x2/z2 are the x coordinates of kP and (k + 1)P, for the bits read so far.
        x1, z1, x2, z2 = 1, 0, x, 1
        for bit in f"{scalar:b}":
            if bit == "1":
                x1, z1, x2, z2 = x2, z2, x1, z1
            left, right = times(x1, z2), times(x2, z1)
            z2 = square(left ^ right)
            x2 = times(z2, x) ^ times(left, right)
            xx, zz = square(x1), square(z1)
            x1, z1 = square(xx) ^ times(square(zz), self.b), times(xx, zz)
            if bit == "1":
                x1, z1, x2, z2 = x2, z2, x1, z1

        if z1 == 0:
            return None
        if z2 == 0:
            return self.negate(point)
        x1, x2 = divide(x1, z1), divide(x2, z2)
        return x1, divide(times(x1 ^ x, times(x1 ^ x, x2 ^ x) ^ square(x) ^ y), x) ^ y

    def decompress(self, x: int, y_bit: int) -> Point:
        field = self.field
        if x == 0:
            return 0, field.square_root(self.b)
        z = field.solve_quadratic(field.divide(self._right_side(x), field.square(x)))
        if z is None:
            return None
        return x, field.multiply(x, z if z % 2 == y_bit else z ^ 1)

    def _right_side(self, x: int) -> int:
        return self.field.multiply(self.field.square(x), x ^ self.a) ^ self.b
