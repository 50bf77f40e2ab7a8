"""Turns a draft into a curve, or says what is wrong: MIRACL would take most faults in silence."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from pkbench.crypto.curves import shipped
from pkbench.crypto.curves.binary import BinaryCurve
from pkbench.crypto.curves.curve import Curve
from pkbench.crypto.curves.draft import CurveError, Draft
from pkbench.crypto.curves.gf2m import BinaryField
from pkbench.crypto.curves.primality import is_prime
from pkbench.crypto.curves.prime import PrimeCurve

MIN_FIELD_BITS = 32
MAX_FIELD_BITS = 2048
# In a smaller group, a kernel would meet the point at infinity too often.
_MIN_ORDER_BITS = 24
# Where the order is unknown, this at least shows up a base point in a tiny subgroup.
_SMALL_ORDERS = math.lcm(*range(1, 257))


def validate(draft: Draft) -> Curve:
    field = _binary_field(draft.degrees) if draft.degrees else _prime_field(draft.p)
    curve = _with_base_point(field, draft)
    curve = replace(curve, order=_order(curve, draft))
    if draft.stated_bits not in (None, curve.bits, curve.widest_bits):
        raise CurveError(f"it states {draft.stated_bits} bits, but its field has {curve.bits}")
    _check_cofactor(curve, draft)
    return curve


def _check_size(bits: int) -> None:
    if not MIN_FIELD_BITS <= bits <= MAX_FIELD_BITS:
        raise CurveError(
            f"its field has {bits} bits; the kernels take {MIN_FIELD_BITS} to {MAX_FIELD_BITS}"
        )


def _prime_field(readings: tuple[int, ...]) -> int:
    _check_size(min(readings).bit_length())
    p = next(filter(is_prime, readings), None)
    if p is None:
        raise CurveError("p is not prime, so it defines no field")
    _check_size(p.bit_length())
    return p


def _binary_field(given: tuple[int, ...]) -> BinaryField:
    degrees = tuple(sorted(given, reverse=True))
    polynomial = f"the polynomial {' '.join(map(str, degrees))}"
    _check_size(degrees[0])
    if len(set(degrees)) != len(degrees) or degrees[-1] < 0:
        raise CurveError(f"{polynomial} has a repeated or negative degree")
    if degrees[-1] != 0:
        raise CurveError(f"{polynomial} is reducible, as it has no constant term; add degree 0")
    field = BinaryField(degrees)
    if not field.is_irreducible():
        raise CurveError(f"{polynomial} is reducible, so it defines no field")
    if len(degrees) > 5:
        raise CurveError(f"{polynomial} has {len(degrees)} terms, and MIRACL takes only 3 or 5")
    # MIRACL picks its code for t^127 + t^63 + 1 by the first two degrees alone.
    if degrees[:2] == (127, 63) and len(degrees) == 5:
        raise CurveError(f"MIRACL would mistake {polynomial} for the trinomial 127 63 0")
    return field


def _with_base_point(field: int | BinaryField, draft: Draft) -> Curve:
    size = field if isinstance(field, int) else 1 << field.m
    # A prime curve's coefficients may be written as negative numbers.
    lowest = -size + 1 if isinstance(field, int) else 0
    a = _elements("a", draft.a, lowest, size)
    b = _elements("b", draft.b, lowest, size)
    x = _elements("the base point's x", draft.x, 0, size)
    y = _elements("the base point's y", draft.y, 0, size) if draft.y else (0,)
    readings = [_curve(field, *numbers) for numbers in product(a, b, x, y)]
    if not draft.y:
        point = readings[0].decompress(x[0], draft.y_bit)
        if point is None:
            raise CurveError("the base point is not on the curve: no point has its x")
        readings = [replace(readings[0], base=point)]

    curve = next((curve for curve in readings if curve.contains(curve.base)), None)
    if _is_singular(curve or readings[0]):
        raise CurveError("the curve is singular: its discriminant is zero")
    if curve is None:
        hint = next(_near_misses(readings), "")
        if not hint and draft.a_is_implied:
            hint = (
                f"; this layout has a = {draft.a[0]} or 0, and any other needs `key = value` lines"
            )
        raise CurveError(f"the base point is not on the curve{hint}")
    return curve


def _elements(what: str, readings: tuple[int, ...], lowest: int, size: int) -> tuple[int, ...]:
    elements = tuple(value % size for value in readings if lowest <= value < size)
    if not elements:
        fault = "negative" if readings[0] < 0 else "too large"
        raise CurveError(f"{what} is not in the field: it is {fault}")
    return elements


def _curve(field: int | BinaryField, a: int, b: int, x: int, y: int) -> Curve:
    if isinstance(field, int):
        return PrimeCurve(p=field, a=a, b=b, base=(x, y))
    return BinaryCurve(field=field, a=a, b=b, base=(x, y))


def _is_singular(curve: Curve) -> bool:
    if isinstance(curve, PrimeCurve):
        return (4 * curve.a**3 + 27 * curve.b**2) % curve.p == 0
    return curve.b == 0


def _near_misses(readings: list[Curve]) -> Iterator[str]:
    """Names the one number in which a curve departs from a standard one."""
    for known, curve in product(shipped.known(), readings):
        right = known.curve
        if replace(curve, a=right.a, b=right.b, base=right.base, order=right.order) != right:
            continue
        pairs = zip((curve.a, curve.b, *curve.base), (right.a, right.b, *right.base), strict=True)
        wrong = [(name, r) for name, (given, r) in zip("abxy", pairs, strict=True) if given != r]
        if len(wrong) == 1:
            yield f"; it is {known.name} but for {wrong[0][0]}, which should be {wrong[0][1]:X}"


def _order(curve: Curve, draft: Draft) -> int | None:
    if not any(draft.order):
        return _look_up_order(curve)
    # By Hasse's theorem no order is wider than this, and a wider one would be slow to try.
    possible = [n for n in draft.order if 0 < n < 2 * curve.field_size]
    order = next((n for n in possible if curve.multiply(n, curve.base) is None), None)
    if order is None:
        raise CurveError("the order is wrong: the base point times it is not the point at infinity")
    if not is_prime(order):
        raise CurveError(
            "the order is not prime; give the base point's order, without the cofactor"
        )
    if order.bit_length() < _MIN_ORDER_BITS:
        raise CurveError(f"the base point's order is too small: it is only {order}")
    return order


def _look_up_order(curve: Curve) -> int | None:
    """Any point of a known curve's prime subgroup will do as the base point."""
    for known in shipped.known():
        order = known.curve.order
        if order and replace(curve, base=known.curve.base, order=order) == known.curve:
            if curve.multiply(order, curve.base) is not None:
                raise CurveError(
                    f"the base point is outside {known.name}'s subgroup of prime order"
                )
            return order
    if curve.multiply(_SMALL_ORDERS, curve.base) is None:
        raise CurveError("the base point's order is too small: it has only tiny factors")
    return None


def _check_cofactor(curve: Curve, draft: Draft) -> None:
    if curve.order is None or not draft.cofactor:
        return
    q = curve.field_size
    if all((h * curve.order - q - 1) ** 2 > 4 * q for h in draft.cofactor):
        raise CurveError("the cofactor is wrong: times the order, it is outside Hasse's bound")
