"""A user's curve before it is checked, and the reading of its numbers."""

import re
from dataclasses import dataclass

from pkbench.errors import PkbenchError

# Digits alone can be decimal or hexadecimal, so a number is its possible values, the layout's own
# radix first. The curve's equation then tells which was meant.
Readings = tuple[int, ...]

_MAX_DIGITS = 1000
_COMPRESSED, _UNCOMPRESSED, _HYBRID = (2, 3), (4,), (6, 7)
_TERM = re.compile(r"[xtzu](?:(?:\^|\*\*)\{?([0-9]{1,5})\}?)?|(1)", re.IGNORECASE)


class CurveError(PkbenchError):
    """What is wrong with a curve file. The caller adds the file's name."""


@dataclass(frozen=True, kw_only=True)
class Draft:
    """Either `p` or `degrees` is given, and either `y` or, for a compressed point, `y_bit`."""

    p: Readings = ()
    degrees: tuple[int, ...] = ()
    a: Readings
    b: Readings
    x: Readings
    y: Readings = ()
    y_bit: int = 0
    order: Readings = ()
    cofactor: Readings = ()
    stated_bits: int | None = None
    a_is_implied: bool = False


def read_number(text: str, what: str, radix: int = 16) -> Readings:
    """Digits may be grouped, as standards print them, and may carry 0x."""
    groups = re.split(r"[\s,;:_'\"]+", text.lower().replace("−", "-"))
    joined = "".join(groups)
    digits = "".join(group.lstrip("+-").removeprefix("0x") for group in groups)
    if not digits:
        raise CurveError(f"{what} has no value")
    if stray := re.search(r"[^0-9a-f]", digits) or re.search(r"(?<=.)[+-]", joined):
        raise CurveError(f"{what} is not a number: it holds {stray[0]!r}")
    if len(digits) > _MAX_DIGITS:
        raise CurveError(f"{what} has more than {_MAX_DIGITS} digits")
    sign = -1 if joined.startswith("-") else 1
    radixes = (radix, 26 - radix) if digits.isdecimal() and "0x" not in joined else (16,)
    return tuple(dict.fromkeys(sign * int(digits, each) for each in radixes))


def read_point(encoded: bytes) -> tuple[Readings, Readings, int]:
    """A draft's `x`, `y` and `y_bit`, from the bytes of SEC 1, 2.3.3."""
    form, point = encoded[0], encoded[1:]
    if form in _COMPRESSED:
        return (int.from_bytes(point),), (), form % 2
    if form not in _UNCOMPRESSED + _HYBRID:
        raise CurveError("its base point is the point at infinity, or is in an unknown form")
    half = len(point) // 2
    return (int.from_bytes(point[:half]),), (int.from_bytes(point[half:]),), form % 2


def read_count(text: str, what: str) -> int:
    """A small decimal number, such as a field's size."""
    if not (match := re.fullmatch(r"[\s\"']*([0-9]{1,5})[\s,;\"']*", text)):
        raise CurveError(f"{what} must be a small decimal number, not {text[:20]!r}")
    return int(match[1])


def read_degrees(text: str) -> tuple[int, ...] | None:
    """The degrees in `283 12 7 5 0` or `x^283 + x^12 + x^7 + x^5 + 1`; None if it is neither."""
    words = re.findall(r"[^\s,;()\[\]\"']+", text)
    # A prime of useful size has more groups than this, even in groups of three digits.
    if 2 <= len(words) <= 9 and all(re.fullmatch(r"[0-9]{1,5}", word) for word in words):
        return tuple(map(int, words))
    terms = [_TERM.fullmatch(term) for term in "".join(words).split("+")]
    if len(terms) < 2 or not all(terms):
        return None
    return tuple(0 if term[2] else int(term[1] or 1) for term in terms if term)
