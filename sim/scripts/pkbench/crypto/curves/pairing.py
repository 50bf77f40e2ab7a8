"""The optimal ate pairing on BN and BLS12 curves, from its definition.

It judges AMCL, so it shares none of AMCL's methods or tables: each curve follows from its one
parameter, points are affine, and the final exponentiation is a plain power.

Fp2 is Fp[i] with i² = −1. Fp12 is Fp[w] with w⁶ = 1 + i, so that w¹² = 2w⁶ − 2.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

Fp2 = tuple[int, int]
Fp12 = tuple[int, ...]
Point = tuple[Fp2, Fp2]

ONE: Fp12 = (1,) + (0,) * 11
_XI: Fp2 = (1, 1)


@dataclass(frozen=True)
class PairingCurve:
    """y² = x³ + b, with G2 on the twist whose b is divided ("D") or multiplied ("M") by 1 + i."""

    construction: Literal["BN", "BLS12"]
    u: int
    b: int
    twist: Literal["D", "M"]

    @cached_property
    def order(self) -> int:
        u = self.u
        if self.construction == "BN":
            return 36 * u**4 + 36 * u**3 + 18 * u**2 + 6 * u + 1
        return u**4 - u**2 + 1

    @cached_property
    def p(self) -> int:
        if self.construction == "BN":
            return self.order + 6 * self.u**2
        return (self.u - 1) ** 2 * self.order // 3 + self.u

    @property
    def field_bytes(self) -> int:
        return (self.p.bit_length() + 7) // 8

    def g1_point(self, start: int) -> Point:
        """A point of G1 that `start` determines. Its coordinates have no imaginary part."""
        x = start % self.p
        while (y := self._root(x**3 + self.b)) is None:
            x += 1
        cofactor = 1 if self.construction == "BN" else (self.u - 1) ** 2 // 3
        return self.multiply(((x, 0), (y, 0)), cofactor)

    def g2_point(self, start: Fp2) -> Point:
        """A point of G2 that `start` determines."""
        b = self._mul((self.b, 0), _XI if self.twist == "M" else self._invert(_XI))
        x = (start[0] % self.p, start[1] % self.p)
        while (y := self._root2(self._add(self._power2(x, 3), b))) is None:
            x = (x[0] + 1, x[1])
        u = self.u
        if self.construction == "BN":
            cofactor = 2 * self.p - self.order
        else:
            cofactor = (
                u**8 - 4 * u**7 + 5 * u**6 - 4 * u**4 + 6 * u**3 - 4 * u**2 - 4 * u + 13
            ) // 9
        return self.multiply((x, y), cofactor)

    def multiply(self, point: Point, scalar: int) -> Point:
        """For a positive scalar, no prefix of whose bits is a multiple of the point's order."""
        total = point
        for bit in f"{scalar:b}"[1:]:
            total, _ = self._chord(total, total)
            if bit == "1":
                total, _ = self._chord(total, point)
        return total

    def pair(self, g1: Point, g2: Point) -> Fp12:
        """The Miller function of `g2` at `g1`, to the power (p¹² − 1) / r."""
        loop = 6 * self.u + 2 if self.construction == "BN" else self.u
        value, total = ONE, g2
        for bit in f"{abs(loop):b}"[1:]:
            value, total = self._step(self._mul12(value, value), total, total, g1)
            if bit == "1":
                value, total = self._step(value, total, g2, g1)
        if loop < 0:
            # w -> −w is the p⁶th power, which the final exponentiation turns into the inverse.
            value = tuple(-c % self.p if k % 2 else c for k, c in enumerate(value))
            total = self._negate(total)
        if self.construction == "BN":
            image = self._frobenius(g2)
            value, total = self._step(value, total, image, g1)
            value, _ = self._step(value, total, self._negate(self._frobenius(image)), g1)
        return self.power(value, (self.p**12 - 1) // self.order)

    def power(self, value: Fp12, exponent: int) -> Fp12:
        result = ONE
        for bit in f"{exponent:b}":
            result = self._mul12(result, result)
            if bit == "1":
                result = self._mul12(result, value)
        return result

    def coefficient(self, value: Fp12, degree: int) -> Fp2:
        """The coefficient of w^degree when `value` is written over Fp2."""
        return (value[degree] + value[degree + 6]) % self.p, value[degree + 6]

    def _step(self, value: Fp12, a: Point, b: Point, at: Point) -> tuple[Fp12, Point]:
        """`value` times the line through a and b, untwisted and evaluated at `at`; and a + b."""
        total, slope = self._chord(a, b)
        x_term = self._sub((0, 0), self._mul(slope, at[0]))
        constant = self._sub(self._mul(slope, a[0]), a[1])
        # The M twist's line is scaled by w³, which lies in a subfield and so does not matter.
        degrees = (0, 1, 3) if self.twist == "D" else (3, 2, 0)
        line = [0] * 12
        for degree, (real, imaginary) in zip(degrees, (at[1], x_term, constant), strict=True):
            line[degree], line[degree + 6] = real - imaginary, imaginary
        return self._mul12(value, tuple(line)), total

    def _chord(self, a: Point, b: Point) -> tuple[Point, Fp2]:
        """a + b, and the slope of the line through them."""
        if a == b:
            rise, run = self._mul((3, 0), self._mul(a[0], a[0])), self._add(a[1], a[1])
        else:
            rise, run = self._sub(b[1], a[1]), self._sub(b[0], a[0])
        slope = self._mul(rise, self._invert(run))
        x = self._sub(self._mul(slope, slope), self._add(a[0], b[0]))
        return (x, self._sub(self._mul(slope, self._sub(a[0], x)), a[1])), slope

    def _negate(self, point: Point) -> Point:
        return point[0], self._sub((0, 0), point[1])

    def _frobenius(self, point: Point) -> Point:
        """The pth-power map, carried over to the twist."""
        xi = _XI if self.twist == "D" else self._invert(_XI)
        (x_real, x_imaginary), (y_real, y_imaginary) = point
        return (
            self._mul((x_real, -x_imaginary), self._power2(xi, (self.p - 1) // 3)),
            self._mul((y_real, -y_imaginary), self._power2(xi, (self.p - 1) // 2)),
        )

    def _mul12(self, a: Fp12, b: Fp12) -> Fp12:
        product = [0] * 23
        for j, x in enumerate(a):
            for k, y in enumerate(b, j):
                product[k] += x * y
        for k in range(22, 11, -1):
            product[k - 6] += 2 * product[k]
            product[k - 12] -= 2 * product[k]
        return tuple(c % self.p for c in product[:12])

    def _add(self, a: Fp2, b: Fp2) -> Fp2:
        return (a[0] + b[0]) % self.p, (a[1] + b[1]) % self.p

    def _sub(self, a: Fp2, b: Fp2) -> Fp2:
        return (a[0] - b[0]) % self.p, (a[1] - b[1]) % self.p

    def _mul(self, a: Fp2, b: Fp2) -> Fp2:
        return (a[0] * b[0] - a[1] * b[1]) % self.p, (a[0] * b[1] + a[1] * b[0]) % self.p

    def _invert(self, a: Fp2) -> Fp2:
        return self._mul((a[0], -a[1]), (pow(a[0] ** 2 + a[1] ** 2, -1, self.p), 0))

    def _power2(self, a: Fp2, exponent: int) -> Fp2:
        result = (1, 0)
        for bit in f"{exponent:b}":
            result = self._mul(self._mul(result, result), a if bit == "1" else (1, 0))
        return result

    def _root(self, a: int) -> int | None:
        """A square root in Fp, where p is 3 modulo 4."""
        root = pow(a, (self.p + 1) // 4, self.p)
        return root if (root * root - a) % self.p == 0 else None

    def _root2(self, a: Fp2) -> Fp2 | None:
        """A square root in Fp2, found as for a complex number."""
        modulus = self._root(a[0] ** 2 + a[1] ** 2)
        if modulus is None:
            return None
        half = (self.p + 1) // 2
        real = self._root((a[0] + modulus) * half) or self._root((a[0] - modulus) * half)
        return (real, a[1] * pow(2 * real, -1, self.p) % self.p) if real else None


# AMCL's BN254 is Nogami's curve, not Ethereum's alt_bn128.
PAIRING_CURVES: Mapping[str, PairingCurve] = {
    "bn254": PairingCurve("BN", -(2**62 + 2**55 + 1), 2, "D"),
    "bls12-381": PairingCurve("BLS12", -0xD201000000010000, 4, "M"),
    "bls12-383": PairingCurve("BLS12", 2**64 + 2**51 + 2**24 + 2**12 + 2**9, 15, "M"),
}
