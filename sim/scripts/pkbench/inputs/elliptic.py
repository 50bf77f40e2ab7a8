"""What ec-verify and eces-dec read: the files that ec-sign and eces-enc write for that seed.

`params["curve"]` names a shipped curve. For a user's own, `params["curve_record"]` holds it.
"""

import hashlib
from collections.abc import Mapping
from typing import Any

from pkbench.crypto import keys
from pkbench.crypto.curves import Curve, Point, ecdsa, eces, named, record
from pkbench.inputs import text
from pkbench.inputs.secrets import Secrets
from pkbench.paths import PARAMS


def signature(params: Mapping[str, Any], seed: int) -> bytes:
    curve, private = _curve_and_private_key(params)
    digest = hashlib.sha1(text.large(params, seed)).digest()
    r, s = ecdsa.sign(curve, private, Secrets(seed).scalar(curve), digest)
    return record.write({"r": r, "s": s})


def eces_point(params: Mapping[str, Any], seed: int) -> bytes:
    curve, _ = _curve_and_private_key(params)
    return record.write(record.coordinates(_ephemeral(curve, seed)))


def eces_ciphertext(params: Mapping[str, Any], seed: int) -> bytes:
    curve, private = _curve_and_private_key(params)
    # The cipher is its own inverse, and d R is the sender's k Q.
    return eces.decrypt(curve, private, _ephemeral(curve, seed), text.small(params, seed))


def _ephemeral(curve: Curve, seed: int) -> Point:
    return curve.multiply(Secrets(seed).scalar(curve), curve.base)


def _curve_and_private_key(params: Mapping[str, Any]) -> tuple[Curve, int]:
    if "curve_record" in params:
        curve = record.read_curve(params["curve_record"].encode())
        return curve, keys.curve_private_key(curve)
    name = params["curve"]
    return named(name), record.read((PARAMS / "keys" / f"{name}.key").read_bytes())["d"]
