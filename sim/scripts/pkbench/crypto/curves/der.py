"""A curve's identifier or numbers (SEC 1, C.2), alone or inside a key or a certificate."""

import re
from typing import Any

from asn1crypto import core, keys, parser

from pkbench.crypto.curves import shipped
from pkbench.crypto.curves.curve import Curve
from pkbench.crypto.curves.draft import CurveError, Draft, read_point

ENCRYPTED = (
    "its key is encrypted; `openssl pkey -in FILE -pubout` writes a public key, which will do"
)
_INTEGER, _BITS, _OCTETS, _SEQUENCE, _FIRST_OPTION = 0x02, 0x03, 0x04, 0x30, 0xA0
# RFC 5480's id-ecPublicKey, id-ecDH and id-ecMQV, and SM2's own.
_CURVE_ALGORITHMS = ("1.2.840.10045.2.1", "1.3.132.1.12", "1.3.132.1.13", "1.2.156.10197.1.301")
# From SEC 1. asn1crypto has other numbers for these, so it gives no names for them.
_TRINOMIAL_BASIS, _PENTANOMIAL_BASIS = "1.2.840.10045.1.2.3.2", "1.2.840.10045.1.2.3.3"


class NoCurveError(CurveError):
    """The data is sound, but is of something else."""


def is_der(content: bytes) -> bool:
    """An object identifier, or a sequence that is long or starts as ours do. No text starts so."""
    return re.match(rb"\x06|\x30([\x81-\x83]|.\x02\x01|.\x30.\x06)", content, re.DOTALL) is not None


def read(der: bytes, may_run_on: bool = False) -> Draft | Curve:
    """A named curve comes back whole, from the shipped ones."""
    try:
        der = der[: parser.peek(der)] if may_run_on else der
        parameters = keys.ECDomainParameters.load(_parameters(der), strict=True)
        if parameters.name == "named":
            return _named(parameters.chosen.dotted)
        if parameters.name != "specified":
            raise CurveError("its parameters are implicit: the file holds no curve")
        return _explicit(parameters.chosen.native)
    except (ValueError, TypeError, KeyError, IndexError, AttributeError, RecursionError) as error:
        # asn1crypto parses lazily, and damage surfaces as any of these.
        raise CurveError(
            "it is damaged: its DER is not that of a curve's parameters, key or certificate"
        ) from error


def _parameters(der: bytes) -> bytes:
    """Tells the container by the types of its first fields, as a DER file has no label."""
    if der[0] != _SEQUENCE:
        return der
    fields = _fields(der)
    tags = tuple(field[0] for field in fields[:3])
    if tags == (_SEQUENCE, _SEQUENCE, _BITS):
        # The key is a certificate's fifth sequence, and a request's second and last.
        return _parameters([part for part in _fields(fields[0]) if part[0] == _SEQUENCE][:5][-1])
    if tags in ((_SEQUENCE, _BITS), (_INTEGER, _SEQUENCE, _OCTETS)):
        return _of_algorithm(fields[tags.index(_SEQUENCE)])
    if tags == (_INTEGER, _OCTETS, _FIRST_OPTION):
        return _fields(fields[2])[0]
    if tags == (_SEQUENCE, _OCTETS):
        raise NoCurveError(ENCRYPTED)
    return der


def _fields(der: bytes) -> list[bytes]:
    """The encoded values inside one."""
    rest, fields = parser.parse(der, strict=True)[4], []
    while rest:
        size = parser.peek(rest)
        fields.append(rest[:size])
        rest = rest[size:]
    return fields


def _of_algorithm(identifier: bytes) -> bytes:
    algorithm, *parameters = _fields(identifier)
    if (oid := core.ObjectIdentifier.load(algorithm).dotted) not in _CURVE_ALGORITHMS:
        raise NoCurveError(
            f"its key is of type {keys.PublicKeyAlgorithmId.map(oid)}, "
            "and the kernels need a curve in Weierstrass form"
        )
    return parameters[0]


def _named(oid: str) -> Curve:
    for known in shipped.known():
        if known.oid == oid:
            return known.curve
    raise CurveError(
        f"it names the curve {oid}, which pkbench does not know; "
        "with `-param_enc explicit`, `openssl ecparam` or `openssl ec` writes its numbers"
    )


def _explicit(numbers: dict[str, Any]) -> Draft:
    kind, field = numbers["field_id"]["field_type"], numbers["field_id"]["parameters"]
    if kind not in ("prime_field", "characteristic_two_field"):
        raise CurveError(f"its field, of type {kind}, is neither prime nor binary")
    x, y, y_bit = read_point(numbers["base"])
    return Draft(
        p=(int(field),) if kind == "prime_field" else (),
        degrees=() if kind == "prime_field" else _degrees(field),
        a=(int.from_bytes(numbers["curve"]["a"]),),
        b=(int.from_bytes(numbers["curve"]["b"]),),
        x=x,
        y=y,
        y_bit=y_bit,
        order=(int(numbers["order"]),),
        cofactor=(int(numbers["cofactor"]),) if numbers["cofactor"] else (),
    )


def _degrees(field: dict[str, Any]) -> tuple[int, ...]:
    if field["basis"] == _TRINOMIAL_BASIS:
        return int(field["m"]), int(field["parameters"]), 0
    if field["basis"] == _PENTANOMIAL_BASIS:
        return int(field["m"]), *map(int, field["parameters"].values()), 0
    raise CurveError("its field has a normal basis, and MIRACL works only in a polynomial basis")
