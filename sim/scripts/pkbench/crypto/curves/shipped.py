"""The curves that pkbench knows: NIST's fifteen, and the other standard ones for look-up."""

import tomllib
from dataclasses import dataclass
from functools import cache

from pkbench.crypto.curves import record
from pkbench.crypto.curves.curve import Curve
from pkbench.paths import PARAMS

_NIST_OIDS = {
    "p192": "1.2.840.10045.3.1.1",
    "p224": "1.3.132.0.33",
    "p256": "1.2.840.10045.3.1.7",
    "p384": "1.3.132.0.34",
    "p521": "1.3.132.0.35",
    "b163": "1.3.132.0.15",
    "b233": "1.3.132.0.27",
    "b283": "1.3.132.0.17",
    "b409": "1.3.132.0.37",
    "b571": "1.3.132.0.39",
    "k163": "1.3.132.0.1",
    "k233": "1.3.132.0.26",
    "k283": "1.3.132.0.16",
    "k409": "1.3.132.0.36",
    "k571": "1.3.132.0.38",
}
NIST_NAMES = tuple(_NIST_OIDS)


@dataclass(frozen=True)
class KnownCurve:
    name: str
    oid: str
    curve: Curve


@cache
def named(name: str) -> Curve:
    """One of `NIST_NAMES`."""
    return record.read_curve((PARAMS / f"{name}.txt").read_bytes())


@cache
def known() -> tuple[KnownCurve, ...]:
    """NIST's come first, so that a curve with several names goes by its NIST one."""
    others = tomllib.loads((PARAMS / "standard-curves.toml").read_text(encoding="ascii"))
    return (
        *(KnownCurve(name, oid, named(name)) for name, oid in _NIST_OIDS.items()),
        *(KnownCurve(name, row["oid"], record.curve_from(row)) for name, row in others.items()),
    )
