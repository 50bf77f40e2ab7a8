"""Our fixed RSA test key and the signed small text, in PGP 2.6's formats (RFC 1991).

The ciphers and the signature are the `cryptography` package's.
"""

import base64
import hashlib
import textwrap
from collections.abc import Mapping
from typing import Any

from cryptography.hazmat.decrepit.ciphers.algorithms import IDEA
from cryptography.hazmat.decrepit.ciphers.modes import CFB
from cryptography.hazmat.primitives.asymmetric import padding, rsa
from cryptography.hazmat.primitives.ciphers import Cipher
from cryptography.hazmat.primitives.hashes import MD5

from pkbench.crypto.curves import record
from pkbench.inputs import text
from pkbench.inputs.stream import RandomStream
from pkbench.paths import PARAMS

_SIGNATURE, _SECRET_KEY, _PUBLIC_KEY, _LITERAL_DATA = 2, 5, 6, 11
_VERSION = b"\3"
_RSA = _IDEA = _MD5 = b"\1"
_EPOCH = bytes(4)


def public_key(params: Mapping[str, Any], seed: int) -> bytes:
    return _packet(_PUBLIC_KEY, _public_fields(_key(params)))


def secret_key(params: Mapping[str, Any], seed: int) -> bytes:
    """Locked with IDEA under the MD5 of `params["passphrase"]`. Each number starts a new block."""
    key = _key(params)
    p, q = sorted((key["p"], key["q"]))
    numbers = [_number(x) for x in (key["d"], p, q, pow(p, -1, q))]
    cipher = IDEA(_md5(params["passphrase"].encode()))
    feedback = RandomStream(0).take(8)
    body = _public_fields(key) + _IDEA + feedback
    for number in numbers:
        locked = Cipher(cipher, CFB(feedback)).encryptor().update(number[2:])
        body += number[:2] + locked
        feedback = (feedback + locked)[-8:]
    checksum = sum(b"".join(numbers)) & 0xFFFF
    return _packet(_SECRET_KEY, body + checksum.to_bytes(2))


def message(params: Mapping[str, Any], seed: int) -> bytes:
    """The small text with its signature, armoured."""
    key, plain = _key(params), text.small(params, seed)
    public = rsa.RSAPublicNumbers(key["e"], key["n"])
    signer = rsa.RSAPrivateNumbers(
        key["p"], key["q"], key["d"], key["dp"], key["dq"], key["qinv"], public
    ).private_key()
    signed_fields = b"\0" + _EPOCH
    signature = signer.sign(plain + signed_fields, padding.PKCS1v15(), MD5())
    fields = [
        *(_VERSION, bytes([len(signed_fields)]), signed_fields, _number(key["n"])[-8:]),
        *(_RSA, _MD5, _md5(plain + signed_fields)[:2], _number(int.from_bytes(signature))),
    ]
    literal = b"b\0" + _EPOCH + plain
    return armour(_packet(_SIGNATURE, b"".join(fields)) + _packet(_LITERAL_DATA, literal))


def armour(packets: bytes) -> bytes:
    crc = 0xB704CE
    for byte in packets:
        crc ^= byte << 16
        for _ in range(8):
            crc = crc << 1 ^ (crc >> 23) * 0x1864CFB
    body = textwrap.fill(base64.b64encode(packets).decode(), 64)
    checksum = base64.b64encode(crc.to_bytes(3)).decode()
    return (
        f"-----BEGIN PGP MESSAGE-----\n\n{body}\n={checksum}\n-----END PGP MESSAGE-----\n".encode()
    )


def _key(params: Mapping[str, Any]) -> dict[str, int]:
    return record.read((PARAMS / "keys" / f"rsa{params['bits']}.key").read_bytes())


def _public_fields(key: Mapping[str, int]) -> bytes:
    never_expires = bytes(2)
    return _VERSION + _EPOCH + never_expires + _RSA + _number(key["n"]) + _number(key["e"])


def _packet(kind: int, body: bytes) -> bytes:
    return bytes([0x81 | kind << 2]) + len(body).to_bytes(2) + body


def _number(x: int) -> bytes:
    return x.bit_length().to_bytes(2) + x.to_bytes((x.bit_length() + 7) // 8)


def _md5(data: bytes) -> bytes:
    return hashlib.md5(data, usedforsecurity=False).digest()
