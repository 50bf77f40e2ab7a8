"""DSA, RSA and ElGamal on the host, in Python's integers. Keys and groups are records."""

from collections.abc import Mapping

from pkbench.crypto.curves.ecdsa import leftmost_bits

Numbers = Mapping[str, int]


def dsa_sign(group: Numbers, private: int, nonce: int, digest: bytes) -> tuple[int, int]:
    q = group["q"]
    r = pow(group["g"], nonce, group["p"]) % q
    return r, (leftmost_bits(digest, q) + private * r) * pow(nonce, -1, q) % q


def dsa_verify(group: Numbers, public: int, digest: bytes, r: int, s: int) -> bool:
    p, q = group["p"], group["q"]
    if not (0 < r < q and 0 < s < q):
        return False
    w = pow(s, -1, q)
    u1, u2 = leftmost_bits(digest, q) * w % q, r * w % q
    return pow(group["g"], u1, p) * pow(public, u2, p) % p % q == r


def rsa_encrypt(key: Numbers, block: int) -> int:
    return pow(block, key["e"], key["n"])


def rsa_decrypt(key: Numbers, ciphertext: int) -> int:
    """Without the Chinese remainder theorem, so that it judges a guest's use of it."""
    return pow(ciphertext, key["d"], key["n"])


def elgamal_encrypt(group: Numbers, public: int, nonce: int, block: int) -> tuple[int, int]:
    p = group["p"]
    return pow(group["g"], nonce, p), block * pow(public, nonce, p) % p


def elgamal_decrypt(group: Numbers, private: int, c1: int, c2: int) -> int:
    p = group["p"]
    return c2 * pow(c1, -private, p) % p


def pad(message: bytes, padding: bytes) -> int:
    """An encryption block of PKCS #1 v1.5."""
    return int.from_bytes(b"\x00\x02" + padding + b"\x00" + message)


def unpad(block: int, modulus_bits: int) -> bytes | None:
    """The message in an encryption block, or None if it is not one."""
    content = block.to_bytes((modulus_bits + 7) // 8)
    padding, separator, message = content[2:].partition(b"\x00")
    return message if content.startswith(b"\x00\x02") and separator and len(padding) >= 8 else None
