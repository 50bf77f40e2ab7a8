"""Key rings and messages in PGP 2.6's formats (RFC 1991), made from fixed test keys.

The ciphers and the signature are the `cryptography` package's.
"""

import base64
import hashlib
import textwrap
from collections.abc import Mapping
from functools import cache
from typing import Any

from cryptography.hazmat.decrepit.ciphers.algorithms import IDEA
from cryptography.hazmat.decrepit.ciphers.modes import CFB
from cryptography.hazmat.primitives.asymmetric import padding, rsa
from cryptography.hazmat.primitives.ciphers import Cipher
from cryptography.hazmat.primitives.hashes import MD5

from pkbench.crypto import classic, keys
from pkbench.inputs import text
from pkbench.inputs.stream import RandomStream

_SESSION_KEY, _SIGNATURE, _SECRET_KEY, _PUBLIC_KEY = 1, 2, 5, 6
_ENCRYPTED_DATA, _LITERAL_DATA, _TRUST, _USER_ID = 9, 11, 12, 13
_VERSION = b"\3"
_RSA = _IDEA = _MD5 = b"\1"
_EPOCH = bytes(4)
_USERS = ("recipient", "signer")
_SEED_FILE_BYTES = 384
# A compressed packet that runs to the end of the data, and the number of the ZIP algorithm.
COMPRESSED_HEADER = b"\xa3\1"
# A signature's class, which is a binary document, and its date.
SIGNED_FIELDS = b"\0" + _EPOCH

_rsa_key = cache(keys.rsa_key)


def public_ring(params: Mapping[str, Any], seed: int) -> bytes:
    trusted = _packet(_TRUST, b"\x87")
    return b"".join(
        _packet(_PUBLIC_KEY, _public_fields(_key(params, user))) + trusted + _name(user) + trusted
        for user in _USERS
    )


def secret_ring(params: Mapping[str, Any], seed: int) -> bytes:
    """Its keys are locked with IDEA under the MD5 of `params["passphrase"]`."""
    lock = _md5(params["passphrase"].encode())
    return b"".join(_secret_key(_key(params, user), lock) + _name(user) for user in _USERS)


def seed_file(params: Mapping[str, Any], seed: int) -> bytes:
    return RandomStream(1).take(_SEED_FILE_BYTES)


def sealed_message(params: Mapping[str, Any], seed: int) -> bytes:
    """The small text: signed, compressed, encrypted and armoured."""
    return armour(encrypted(params, COMPRESSED_HEADER + _deflated(signed(params, seed))))


def public_key(params: Mapping[str, Any], seed: int) -> bytes:
    """The signer's key alone, for a program with no rings. So is `secret_key`."""
    return _packet(_PUBLIC_KEY, _public_fields(_key(params, "signer")))


def secret_key(params: Mapping[str, Any], seed: int) -> bytes:
    return _secret_key(_key(params, "signer"), _md5(params["passphrase"].encode()))


def message(params: Mapping[str, Any], seed: int) -> bytes:
    """The small text, only signed and armoured."""
    return armour(signed(params, seed))


def signed(params: Mapping[str, Any], seed: int) -> bytes:
    """The packets of the signer's signature and of the small text."""
    key, plain = _key(params, "signer"), text.small(params, seed)
    public = rsa.RSAPublicNumbers(key["e"], key["n"])
    signer = rsa.RSAPrivateNumbers(
        key["p"], key["q"], key["d"], key["dp"], key["dq"], key["qinv"], public
    ).private_key()
    signature = signer.sign(plain + SIGNED_FIELDS, padding.PKCS1v15(), MD5())
    fields = [
        *(_VERSION, bytes([len(SIGNED_FIELDS)]), SIGNED_FIELDS, _key_id(key)),
        *(_RSA, _MD5, _md5(plain + SIGNED_FIELDS)[:2], _number(int.from_bytes(signature))),
    ]
    return _packet(_SIGNATURE, b"".join(fields)) + _packet(_LITERAL_DATA, b"b\0" + _EPOCH + plain)


def encrypted(params: Mapping[str, Any], packets: bytes) -> bytes:
    """The packets of a session key for the recipient, and of `packets` under that key."""
    key, stream = _key(params, "recipient"), RandomStream(2)
    session_key, prefix = stream.take(16), stream.take(8)
    content = _IDEA + session_key + _checksum(session_key)
    filler = bytes(byte or 1 for byte in stream.take(key["bits"] // 8 - 3 - len(content)))
    sealed = _number(classic.rsa_encrypt(key, classic.pad(content, filler)))
    data = b"".join(_in_feedback(session_key, bytes(8), [prefix + prefix[-2:], packets]))
    header = _packet(_SESSION_KEY, _VERSION + _key_id(key) + _RSA + sealed)
    return header + _packet(_ENCRYPTED_DATA, data)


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


def _deflated(data: bytes) -> bytes:
    """One block of literals in RFC 1951's fixed code. What zlib writes depends on its version."""
    words = (f"{0x30 + byte:08b}" if byte < 144 else f"{0x100 + byte:09b}" for byte in data)
    last_block, fixed_code, end_of_block = "1", "10", "0" * 7
    bits = last_block + fixed_code + "".join(words) + end_of_block
    return int(bits[::-1], 2).to_bytes((len(bits) + 7) // 8, "little")


def _secret_key(key: Mapping[str, int], lock: bytes) -> bytes:
    p, q = sorted((key["p"], key["q"]))
    numbers = [_number(x) for x in (key["d"], p, q, pow(p, -1, q))]
    feedback = RandomStream(0).take(8)
    locked = _in_feedback(lock, feedback, [number[2:] for number in numbers])
    body = b"".join(number[:2] + digits for number, digits in zip(numbers, locked, strict=True))
    return _packet(
        _SECRET_KEY, _public_fields(key) + _IDEA + feedback + body + _checksum(b"".join(numbers))
    )


def _in_feedback(key: bytes, feedback: bytes, parts: list[bytes]) -> list[bytes]:
    """IDEA in PGP's cipher feedback, where each part starts a new block."""
    locked = []
    for part in parts:
        locked.append(Cipher(IDEA(key), CFB(feedback)).encryptor().update(part))
        feedback = (feedback + locked[-1])[-8:]
    return locked


def _key(params: Mapping[str, Any], user: str) -> dict[str, int]:
    return _rsa_key(int(params["bits" if user == "signer" else "recipient_bits"]))


def _key_id(key: Mapping[str, int]) -> bytes:
    return _number(key["n"])[-8:]


def _name(user: str) -> bytes:
    return _packet(_USER_ID, f"{user}@example.org".encode())


def _checksum(data: bytes) -> bytes:
    return (sum(data) & 0xFFFF).to_bytes(2)


def _public_fields(key: Mapping[str, int]) -> bytes:
    never_expires = bytes(2)
    return _VERSION + _EPOCH + never_expires + _RSA + _number(key["n"]) + _number(key["e"])


def _packet(kind: int, body: bytes) -> bytes:
    return bytes([0x81 | kind << 2]) + len(body).to_bytes(2) + body


def _number(x: int) -> bytes:
    return x.bit_length().to_bytes(2) + x.to_bytes((x.bit_length() + 7) // 8)


def _md5(data: bytes) -> bytes:
    return hashlib.md5(data, usedforsecurity=False).digest()
