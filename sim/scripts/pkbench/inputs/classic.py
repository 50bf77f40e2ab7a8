"""What dsverify, rsad and elgd read: the files that dssign, rsae and elge write for that seed."""

import hashlib
from collections.abc import Mapping
from typing import Any

from pkbench.crypto import classic
from pkbench.crypto.curves import record
from pkbench.inputs import text
from pkbench.inputs.secrets import Secrets
from pkbench.paths import PARAMS


def dsa_signature(params: Mapping[str, Any], seed: int) -> bytes:
    group = _shipped(f"groups/dsa{params['bits']}.txt")
    private = _shipped(f"keys/dsa{params['bits']}.key")["x"]
    digest = hashlib.sha1(text.large(params, seed)).digest()
    r, s = classic.dsa_sign(group, private, Secrets(seed).below(group["q"]), digest)
    return record.write({"r": r, "s": s})


def rsa_ciphertext(params: Mapping[str, Any], seed: int) -> bytes:
    key = _shipped(f"keys/rsa{params['bits']}.pub")
    message = text.small(params, seed)
    block = classic.pad(message, Secrets(seed).padding(message, key["bits"]))
    return record.write({"c": classic.rsa_encrypt(key, block)})


def elgamal_ciphertext(params: Mapping[str, Any], seed: int) -> bytes:
    group = _shipped(f"groups/modp{params['bits']}.txt")
    public = _shipped(f"keys/elg{params['bits']}.pub")["y"]
    message, secrets = text.small(params, seed), Secrets(seed)
    block = classic.pad(message, secrets.padding(message, group["bits"]))
    c1, c2 = classic.elgamal_encrypt(group, public, secrets.below(group["p"]), block)
    return record.write({"c1": c1, "c2": c2})


def _shipped(name: str) -> dict[str, int]:
    return record.read((PARAMS / name).read_bytes())
