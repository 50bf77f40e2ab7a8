"""The text that `openssl ecparam -text` prints, and that `ec`, `pkey` and `x509` print alike."""

import re

from pkbench.crypto.curves import shipped
from pkbench.crypto.curves.curve import Curve
from pkbench.crypto.curves.draft import CurveError, Draft, read_point

_MARK = re.compile(r"^\s*(ASN1 OID|NIST CURVE|Field Type)\s*:", re.IGNORECASE | re.MULTILINE)
# Two hexadecimal digits before a colon are a byte, and no label.
_LABEL = re.compile(
    r"^[ \t]*(?![0-9a-f]{2}:)([a-z][\w -]*?)(?: \(\w+\))?[ \t]*:", re.IGNORECASE | re.MULTILINE
)
_TWO_CURVES = "it holds more than one curve; give one to a file"
_USED = (
    *("asn1 oid", "nist curve", "field type", "basis type", "prime", "polynomial"),
    *("a", "b", "generator", "order", "cofactor"),
)
# OpenSSL's names for NIST's curves, which are SEC 2's but for the first two.
_NIST_NAMES = {
    **{"prime192v1": "p192", "prime256v1": "p256", "sect163r2": "b163"},
    **{f"secp{bits}r1": f"p{bits}" for bits in (192, 224, 256, 384, 521)},
    **{f"sect{bits}r1": f"b{bits}" for bits in (233, 283, 409, 571)},
    **{f"sect{bits}k1": f"k{bits}" for bits in (163, 233, 283, 409, 571)},
}


def is_printout(text: str) -> bool:
    return _MARK.search(text) is not None


def read(text: str) -> Draft | Curve:
    given = _by_label(text)
    if name := given.get("asn1 oid") or given.get("nist curve", "").replace("-", ""):
        if "field type" in given:
            raise CurveError(_TWO_CURVES)
        return _named(name.split()[0])
    field = "prime" if "prime" in given.get("field type", "").lower() else "polynomial"
    # A printout that is cut short would otherwise pass for a curve of unknown order.
    if missing := [key for key in (field, "a", "b", "generator", "order") if key not in given]:
        raise CurveError(f"OpenSSL's text is cut short: it has no {missing[0].capitalize()}")
    if given.get("basis type", "").lower() == "onbasis":
        raise CurveError(
            "its field has a normal basis, and MIRACL works only in a polynomial basis"
        )
    number = {key: (int.from_bytes(_bytes(given, key)),) for key in (field, "a", "b", "order")}
    (modulus,) = number[field]
    degrees = tuple(d for d in reversed(range(modulus.bit_length())) if modulus >> d & 1)
    x, y, y_bit = read_point(_bytes(given, "generator"))
    return Draft(
        p=number.get("prime", ()),
        degrees=() if field == "prime" else degrees or (0,),
        a=number["a"],
        b=number["b"],
        x=x,
        y=y,
        y_bit=y_bit,
        order=number["order"],
        cofactor=(int.from_bytes(_bytes(given, "cofactor")),) if "cofactor" in given else (),
    )


def _by_label(text: str) -> dict[str, str]:
    _, *parts = _LABEL.split(re.sub(r"(#|//).*", "", text))
    given: dict[str, str] = {}
    for label, value in zip(map(str.lower, parts[::2]), map(str.strip, parts[1::2]), strict=True):
        if label in _USED and given.setdefault(label, value) != value:
            raise CurveError(_TWO_CURVES)
    return given


def _bytes(given: dict[str, str], label: str) -> bytes:
    """OpenSSL prints a number that fits a word as `2 (0x2)`, and a longer one as `01:ff:...`."""
    value = "".join(given[label].split())
    if small := re.fullmatch(r"([0-9]{1,20})(\(0x[0-9a-f]+\))?", value, re.IGNORECASE):
        return int(small[1]).to_bytes(9)
    if not re.fullmatch(r"([0-9a-f]{2}:)+[0-9a-f]{2}", value, re.IGNORECASE):
        raise CurveError(f"its {label.capitalize()} is cut short, or is not as OpenSSL prints it")
    return bytes.fromhex(value.replace(":", ""))


def _named(name: str) -> Curve:
    ours = _NIST_NAMES.get(name.lower(), name.lower())
    for known in shipped.known():
        if known.name.lower() == ours:
            return known.curve
    raise CurveError(
        f"it names the curve {name[:40]}, which pkbench does not know; "
        "`openssl ecparam -name NAME -param_enc explicit` writes its numbers"
    )
