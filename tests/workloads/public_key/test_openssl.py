"""What the guests write, judged by the openssl command."""

import pytest
from asn1crypto import algos, keys
from support import kernels, openssl

from pkbench.crypto.curves import named, record
from pkbench.inputs.secrets import Secrets
from pkbench.paths import PARAMS

CURVES = ["p192", "b163", "k283"]


def shipped(name):
    return record.read((PARAMS / name).read_bytes())


def rsa_key(bits):
    key = shipped(f"keys/rsa{bits}.key")
    fields = (
        "modulus public_exponent private_exponent prime1 prime2 exponent1 exponent2 coefficient"
    )
    values = (key[label] for label in ("n", "e", "d", "p", "q", "dp", "dq", "qinv"))
    return keys.RSAPrivateKey(
        {"version": 0, **dict(zip(fields.split(), values, strict=True))}
    ).dump()


@pytest.mark.parametrize("bits", [1024, 3072])
def test_openssl_decrypts_what_rsae_wrote(bits):
    _, program, output = kernels.run(f"rsae.{bits}")
    ciphertext = record.read(output.files["test.enc"])["c"].to_bytes(bits // 8)
    command = "pkeyutl -decrypt -keyform DER -inkey key -in text"
    assert openssl.run(command, key=rsa_key(bits), text=ciphertext) == program.files["test.asc"]


@pytest.mark.parametrize("bits", [1024, 2048, 3072])
def test_openssl_accepts_the_rsa_keys(bits):
    said = openssl.run("rsa -inform DER -in key -check -noout -text", key=rsa_key(bits))
    assert b"RSA key ok" in said
    assert f"({bits} bit".encode() in said


@pytest.mark.parametrize("bits", [1024, 3072])
def test_openssl_verifies_what_dssign_wrote(bits):
    _, program, output = kernels.run(f"dssign.{bits}")
    group = {label: shipped(f"groups/dsa{bits}.txt")[label] for label in "pqg"}
    public = keys.PublicKeyInfo(
        {
            "algorithm": {"algorithm": "dsa", "parameters": group},
            "public_key": shipped(f"keys/dsa{bits}.pub")["y"],
        }
    )
    signature = record.read(output.files["input.sig"])
    openssl.verify(public.dump(), program.files["input.asc"], **signature)


@pytest.mark.parametrize("bits", [2048, 3072])
def test_the_modp_groups_are_openssls(bits):
    pem = openssl.run(f"genpkey -genparam -algorithm DH -pkeyopt group:modp_{bits}")
    group = algos.DHParameters.load(openssl.run("dhparam -in pem -outform DER", pem=pem)).native
    assert shipped(f"groups/modp{bits}.txt") == {"bits": bits, "p": group["p"], "g": group["g"]}


@pytest.mark.parametrize("name", CURVES)
def test_openssl_verifies_what_ec_sign_wrote(name):
    _, program, output = kernels.run(f"ec-sign.{name}")
    public = openssl.public_key(name, record.read(program.files["private.key"])["d"])
    openssl.verify(public, program.files["input.asc"], **record.read(output.files["input.sig"]))


@pytest.mark.parametrize("name", CURVES)
def test_openssl_derives_the_key_that_ec_dh_wrote(name):
    secrets, output = Secrets(1), kernels.run(f"ec-dh.{name}")[2]
    key = openssl.shared_secret(name, secrets.scalar(named(name)), secrets.scalar(named(name)))
    assert record.read(output.files["shared.key"]) == {"key": int.from_bytes(key)}


@pytest.mark.parametrize("name", CURVES)
def test_openssl_derives_the_public_key_that_ec_keygen_wrote(name):
    d, x, y = record.read(kernels.run(f"ec-keygen.{name}")[2].files["pair.key"]).values()
    assert d.bit_length() > named(name).bits - 20
    assert openssl.public_point(name, d) == (x, y)


@pytest.mark.parametrize("name", CURVES)
def test_the_mask_of_eces_is_openssls_shared_secret(name):
    _, program, output = kernels.run(f"eces-enc.{name}")
    nonce, private = Secrets(1).scalar(named(name)), shipped(f"keys/{name}.key")["d"]
    pairs = zip(program.files["test.asc"], output.files["test.enc"], strict=True)
    assert bytes(a ^ b for a, b in pairs) == openssl.shared_secret(name, nonce, private)[-20:]
