"""OpenSSL's EC PARAMETERS: a curve's object identifier, or its numbers (SEC 1, C.2)."""

import base64
import re
from typing import Any

from asn1crypto.keys import ECDomainParameters

from pkbench.crypto.curves import shipped
from pkbench.crypto.curves.curve import Curve
from pkbench.crypto.curves.draft import CurveError, Draft

_BEGIN = re.compile(r"-+\s*BEGIN\s+([\w ]+?)\s*-+", re.IGNORECASE)
_PARAMETERS = re.compile(
    r"-+\s*BEGIN\s+(?:EC|SM2)\s+PARAMETERS\s*-+([^-]*)-+\s*END", flags=re.IGNORECASE
)
_COMPRESSED, _UNCOMPRESSED, _HYBRID = (2, 3), (4,), (6, 7)
# From SEC 1. asn1crypto has other numbers for these, so it gives no names for them.
_TRINOMIAL_BASIS, _PENTANOMIAL_BASIS = "1.2.840.10045.1.2.3.2", "1.2.840.10045.1.2.3.3"


def is_pem(text: str) -> bool:
    return _BEGIN.search(text) is not None


def is_der(content: bytes) -> bool:
    """An object identifier, or a sequence that begins with version 1. No text starts so."""
    return re.match(rb"\x06|\x30.{1,3}\x02\x01\x01", content, re.DOTALL) is not None


def read(text: str) -> Draft | Curve:
    try:
        der = base64.b64decode(_body(text), validate=True)
    except ValueError as error:
        raise CurveError("its EC PARAMETERS block is damaged: it is not base64") from error
    return read_der(der)


def read_der(der: bytes) -> Draft | Curve:
    """A named curve comes back whole, from the shipped ones."""
    try:
        parameters = ECDomainParameters.load(der, strict=True)
        if parameters.name == "named":
            return _named(parameters.chosen.dotted)
        if parameters.name != "specified":
            raise CurveError("its parameters are implicit: the file holds no curve")
        return _explicit(parameters.chosen.native)
    except (ValueError, TypeError, KeyError, IndexError, AttributeError) as error:
        # asn1crypto parses lazily, and damage surfaces as any of these.
        raise CurveError("it is damaged: its DER is not that of EC PARAMETERS") from error


def _body(text: str) -> str:
    bodies = {"".join(body.split()) for body in _PARAMETERS.findall(text)}
    if len(bodies) > 1:
        raise CurveError("it holds more than one curve; give one to a file")
    if bodies:
        return bodies.pop()
    kinds = [" ".join(kind.upper().split()) for kind in _BEGIN.findall(text)]
    if {"EC PARAMETERS", "SM2 PARAMETERS"} & set(kinds):
        raise CurveError("its EC PARAMETERS block is cut short or damaged: it has no END line")
    raise CurveError(
        f"it holds {kinds[0][:40]}, not EC PARAMETERS; "
        "`openssl ec -param_out -in KEY` writes a key's curve"
    )


def _named(oid: str) -> Curve:
    for known in shipped.known():
        if known.oid == oid:
            return known.curve
    raise CurveError(
        f"it names the curve {oid}, which pkbench does not know; "
        "`openssl ecparam -in FILE -param_enc explicit` writes its numbers"
    )


def _explicit(numbers: dict[str, Any]) -> Draft:
    kind, field = numbers["field_id"]["field_type"], numbers["field_id"]["parameters"]
    if kind not in ("prime_field", "characteristic_two_field"):
        raise CurveError(f"its field, of type {kind}, is neither prime nor binary")
    form, point = numbers["base"][0], numbers["base"][1:]
    y: tuple[int, ...] = ()
    if form in _UNCOMPRESSED + _HYBRID:
        point, y = point[: len(point) // 2], (int.from_bytes(point[len(point) // 2 :]),)
    elif form not in _COMPRESSED:
        raise CurveError("its base point is the point at infinity, or is in an unknown form")
    return Draft(
        p=(int(field),) if kind == "prime_field" else (),
        degrees=() if kind == "prime_field" else _degrees(field),
        a=(int.from_bytes(numbers["curve"]["a"]),),
        b=(int.from_bytes(numbers["curve"]["b"]),),
        x=(int.from_bytes(point),),
        y=y,
        y_bit=form % 2,
        order=(int(numbers["order"]),),
        cofactor=(int(numbers["cofactor"]),) if numbers["cofactor"] else (),
    )


def _degrees(field: dict[str, Any]) -> tuple[int, ...]:
    if field["basis"] == _TRINOMIAL_BASIS:
        return int(field["m"]), int(field["parameters"]), 0
    if field["basis"] == _PENTANOMIAL_BASIS:
        return int(field["m"]), *map(int, field["parameters"].values()), 0
    raise CurveError("its field has a normal basis, and MIRACL works only in a polynomial basis")
