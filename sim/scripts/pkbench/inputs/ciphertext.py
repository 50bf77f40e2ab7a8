"""The large text, encrypted by the `cryptography` package under `params["key"]` and `["iv"]`."""

from collections.abc import Mapping
from typing import Any

from cryptography.hazmat.decrepit.ciphers.algorithms import Blowfish
from cryptography.hazmat.decrepit.ciphers.modes import CFB
from cryptography.hazmat.primitives.ciphers import Cipher
from cryptography.hazmat.primitives.ciphers.algorithms import AES
from cryptography.hazmat.primitives.ciphers.modes import CBC
from cryptography.hazmat.primitives.padding import PKCS7

from pkbench.inputs import text


def blowfish(params: Mapping[str, Any], seed: int) -> bytes:
    cipher = Cipher(Blowfish(bytes.fromhex(params["key"])), CFB(bytes.fromhex(params["iv"])))
    return cipher.encryptor().update(text.large(params, seed))


def aes(params: Mapping[str, Any], seed: int) -> bytes:
    cipher = Cipher(AES(bytes.fromhex(params["key"])), CBC(bytes.fromhex(params["iv"])))
    padder = PKCS7(AES.block_size).padder()
    return cipher.encryptor().update(padder.update(text.large(params, seed)) + padder.finalize())
