"""The AMCL workloads, against `cryptography`, Python's integers and a textbook pairing."""

import hashlib
from collections.abc import Mapping
from typing import Any

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.asymmetric.utils import encode_dss_signature
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey
from cryptography.hazmat.primitives.hashes import SHA256

from pkbench.crypto.curves import ecdsa, named
from pkbench.crypto.curves.pairing import PAIRING_CURVES
from pkbench.errors import RunError
from pkbench.inputs.amcl import SCALAR_BYTES
from pkbench.inputs.fields import answers, expect, expect_verdicts, operands
from pkbench.job import Output
from pkbench.program import Program

_P25519 = 2**255 - 19
_RSA_EXPONENT = 65537
# AMCL builds Fp12 over Fp4, so it writes the coefficients of w's powers in this order.
_TOWER_ORDER = (0, 3, 1, 4, 2, 5)
# On BLS12 curves AMCL's final exponentiation gives the pairing's cube, which is cheaper to reach.
_PAIRING_POWER = {"BN": 1, "BLS12": 3}


def x25519(program: Program, output: Output, params: Mapping[str, Any]) -> None:
    scalar, u = (field[::-1] for field in operands(program))
    peer = X25519PublicKey.from_public_bytes(u)
    shared = X25519PrivateKey.from_private_bytes(scalar).exchange(peer)
    expect(output, {"shared secret": shared[::-1]})


def ed25519(program: Program, output: Output, params: Mapping[str, Any]) -> None:
    _, private_key = operands(program)
    x, y = map(int.from_bytes, answers(output, 2))
    # A public key holds y and the parity of x. The curve's equation settles the rest of x.
    on_curve = (121666 * (y * y - x * x - 1) + 121665 * (x * y) ** 2) % _P25519 == 0
    public_key = Ed25519PrivateKey.from_private_bytes(private_key).public_key().public_bytes_raw()
    same_key = y | (x & 1) << 255 == int.from_bytes(public_key, "little")
    if not (on_curve and same_key and max(x, y) < _P25519):
        raise RunError("the point differs from the host's")


def ecdsa_sign(program: Program, output: Output, params: Mapping[str, Any]) -> None:
    secret, nonce, message = operands(program)
    digest = hashlib.sha256(message).digest()
    r, s = ecdsa.sign(named("p256"), int.from_bytes(secret), int.from_bytes(nonce), digest)
    expect(
        output,
        {"signature's r": r.to_bytes(SCALAR_BYTES), "signature's s": s.to_bytes(SCALAR_BYTES)},
    )


def ecdsa_verify(program: Program, output: Output, params: Mapping[str, Any]) -> None:
    point, r, s, *messages = operands(program)
    public_key = ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), point)
    signature = encode_dss_signature(int.from_bytes(r), int.from_bytes(s))

    def accepts(message: bytes) -> bool:
        try:
            public_key.verify(signature, message, ec.ECDSA(SHA256()))
        except InvalidSignature:
            return False
        return True

    expect_verdicts(output, *map(accepts, messages))


def rsa_encrypt(program: Program, output: Output, params: Mapping[str, Any]) -> None:
    modulus, plaintext = operands(program)
    ciphertext = pow(int.from_bytes(plaintext), _RSA_EXPONENT, int.from_bytes(modulus))
    expect(output, {"ciphertext": ciphertext.to_bytes(len(modulus))})


def rsa_decrypt(program: Program, output: Output, params: Mapping[str, Any]) -> None:
    p, q, *_, ciphertext = map(int.from_bytes, operands(program))
    plaintext = int.from_bytes(answers(output, 1)[0])
    if plaintext >= p * q or pow(plaintext, _RSA_EXPONENT, p * q) != ciphertext:
        raise RunError("the plaintext does not encrypt to the ciphertext")


def pairing(program: Program, output: Output, params: Mapping[str, Any]) -> None:
    curve = PAIRING_CURVES[params["curve"]]
    px, py, *q = map(int.from_bytes, operands(program))
    value = curve.pair(((px, 0), (py, 0)), ((q[0], q[1]), (q[2], q[3])))
    value = curve.power(value, _PAIRING_POWER[curve.construction])
    parts = [part for degree in _TOWER_ORDER for part in curve.coefficient(value, degree)]
    expect(output, {"pairing": b"".join(part.to_bytes(curve.field_bytes) for part in parts)})
