"""The openssl command, the independent judge of keys, curves and signatures."""

import subprocess
import tempfile
from pathlib import Path

from asn1crypto import algos, keys

_CURVES = {
    "p192": "prime192v1",
    "p256": "prime256v1",
    "b163": "sect163r2",
}


def run(command: str, **files: bytes) -> bytes:
    """Standard output. Each keyword is a file that the command finds under that name."""
    with tempfile.TemporaryDirectory() as folder:
        for name, content in files.items():
            (Path(folder) / name).write_bytes(content)
        done = subprocess.run(["openssl", *command.split()], cwd=folder, capture_output=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def curve_name(name: str) -> str:
    """OpenSSL's name for a NIST curve. Other names pass through."""
    if name[1:].isdigit() and name[0] in "pbk":
        pattern = {"p": "secp{}r1", "b": "sect{}r1", "k": "sect{}k1"}[name[0]]
        return _CURVES.get(name, pattern.format(name[1:]))
    return name


def parameters(name: str, options: str = "") -> bytes:
    return run(f"ecparam -name {curve_name(name)} {options}")


def private_key(name: str, d: int) -> bytes:
    """DER with no public key in it, so that OpenSSL works that out."""
    domain = keys.ECDomainParameters.load(parameters(name, "-outform DER"))
    return keys.ECPrivateKey({"version": 1, "private_key": d, "parameters": domain}).dump()


def public_key(name: str, d: int) -> bytes:
    return run("ec -inform DER -in key -pubout -outform DER", key=private_key(name, d))


def public_point(name: str, d: int) -> tuple[int, int]:
    octets = keys.PublicKeyInfo.load(public_key(name, d))["public_key"].native[1:]
    return int.from_bytes(octets[: len(octets) // 2]), int.from_bytes(octets[len(octets) // 2 :])


def shared_secret(name: str, ours: int, theirs: int) -> bytes:
    return run(
        "pkeyutl -derive -keyform DER -inkey key -peerform DER -peerkey peer",
        key=private_key(name, ours),
        peer=public_key(name, theirs),
    )


def verify(public: bytes, message: bytes, r: int, s: int) -> None:
    signature = algos.DSASignature({"r": r, "s": s}).dump()
    command = "dgst -sha1 -keyform DER -verify key -signature signature message"
    assert b"OK" in run(command, key=public, signature=signature, message=message)
