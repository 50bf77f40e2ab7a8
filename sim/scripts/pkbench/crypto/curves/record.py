"""The `label = value` lines in which guests read parameters and keys, and write results.

Numbers are hexadecimal, but for `bits` and `polynomial`. This reader is for files that pkbench
wrote itself; `layouts` reads what users bring.
"""

from collections.abc import Mapping

from pkbench.crypto.curves.binary import BinaryCurve
from pkbench.crypto.curves.curve import Curve, Point
from pkbench.crypto.curves.gf2m import BinaryField
from pkbench.crypto.curves.prime import PrimeCurve

_SMALL = 256


def write(values: Mapping[str, int | str]) -> bytes:
    return "".join(
        f"{label} = {value if isinstance(value, str) or label == 'bits' else f'{value:X}'}\n"
        for label, value in values.items()
    ).encode()


def read(content: bytes) -> dict[str, int]:
    """The numbers of a record, by label. Raises ValueError on anything else."""
    return {
        label: int(value, 10 if label == "bits" else 16)
        for label, value in _fields(content).items()
    }


def coordinates(point: Point, prefix: str = "") -> dict[str, int]:
    assert point is not None
    return {f"{prefix}x": point[0], f"{prefix}y": point[1]}


def write_curve(curve: Curve) -> bytes:
    """The one form that guests read, so that a curve's counts never depend on its file's layout."""
    a = curve.a
    field: dict[str, int | str]
    if isinstance(curve, PrimeCurve):
        field = {"p": curve.p}
        if curve.p - a < _SMALL:
            a -= curve.p
    else:
        assert isinstance(curve, BinaryCurve)
        field = {"polynomial": " ".join(map(str, curve.field.degrees))}
    x, y = curve.base
    rest = {"a": a, "b": curve.b, "x": x, "y": y, "order": curve.order or 0}
    return write({"bits": curve.widest_bits} | field | rest)


def read_curve(content: bytes) -> Curve:
    return curve_from(_fields(content))


def curve_from(fields: Mapping[str, str]) -> Curve:
    a, b, x, y, order = (int(fields[label], 16) for label in ("a", "b", "x", "y", "order"))
    if "p" in fields:
        p = int(fields["p"], 16)
        return PrimeCurve(p=p, a=a % p, b=b, base=(x, y), order=order or None)
    field = BinaryField(tuple(map(int, fields["polynomial"].split())))
    return BinaryCurve(field=field, a=a, b=b, base=(x, y), order=order or None)


def _fields(content: bytes) -> dict[str, str]:
    return dict(line.split(" = ") for line in content.decode("ascii").splitlines())
