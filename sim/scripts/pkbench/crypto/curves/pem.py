"""The curve in a PEM file, whose blocks may be parameters, keys or certificates."""

import base64
import re

from pkbench.crypto.curves import der
from pkbench.crypto.curves.curve import Curve
from pkbench.crypto.curves.draft import CurveError, Draft
from pkbench.crypto.curves.validate import validate

_BEGIN = re.compile(r"-+\s*BEGIN\s+([\w ]+?)\s*-+", re.IGNORECASE)
_END = re.compile(r"-+\s*END", re.IGNORECASE)
_HOLDS_A_CURVE = re.compile(
    r"((EC|SM2) )?(PARAMETERS|PUBLIC KEY|PRIVATE KEY)|((X509|TRUSTED|NEW) )?CERTIFICATE( REQUEST)?"
)


def is_pem(text: str) -> bool:
    return _BEGIN.search(text) is not None


def read(text: str) -> Curve:
    """Blocks that hold no curve, such as an RSA issuer's certificate, are passed over."""
    curves: list[Curve] = []
    reasons: list[der.NoCurveError] = []
    _, *parts = _BEGIN.split(text)
    for label, rest in zip(parts[::2], parts[1::2], strict=True):
        try:
            found = _block(" ".join(label.upper().split()), rest)
        except der.NoCurveError as reason:
            reasons.append(reason)
        else:
            curves.append(found if isinstance(found, Curve) else validate(found))
    if not curves:
        raise reasons[0]
    if any(curve != curves[0] for curve in curves):
        raise CurveError("it holds more than one curve; give one to a file")
    return curves[0]


def _block(kind: str, rest: str) -> Draft | Curve:
    body, *ending = _END.split(rest, maxsplit=1)
    if kind == "ENCRYPTED PRIVATE KEY" or "proc-type:" in body.lower():
        raise der.NoCurveError(der.ENCRYPTED)
    if not _HOLDS_A_CURVE.fullmatch(kind):
        raise der.NoCurveError(
            f"it holds {kind[:40]}, not the parameters, key or certificate of an elliptic curve"
        )
    if not ending:
        raise CurveError(f"its {kind} block is cut short or damaged: it has no END line")
    try:
        content = base64.b64decode("".join(body.split()), validate=True)
    except ValueError as error:
        raise CurveError(f"its {kind} block is damaged: it is not base64") from error
    # OpenSSL's trust settings follow such a certificate.
    return der.read(content, may_run_on=kind == "TRUSTED CERTIFICATE")
