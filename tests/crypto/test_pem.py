"""OpenSSL's parameter files, and the shipped curves against OpenSSL's."""

import base64
import subprocess
from pathlib import Path

import pytest
from asn1crypto import core, keys
from support import openssl

from pkbench.crypto.curves import file, named, shipped
from pkbench.errors import PkbenchError

EXPLICIT = "-param_enc explicit"
CURVES = {known.name: known.curve for known in shipped.known()}


@pytest.fixture
def load(tmp_path):
    def load(content):
        (tmp_path / "curve.pem").write_bytes(content)
        return file.load(tmp_path / "curve.pem")

    return load


def armour(der):
    return b"-----BEGIN EC PARAMETERS-----\n%s-----END EC PARAMETERS-----\n" % base64.encodebytes(
        der
    )


def edited(name, edit):
    domain = keys.ECDomainParameters.load(openssl.parameters(name, f"{EXPLICIT} -outform DER"))
    edit(domain.chosen)
    return armour(domain.chosen.dump(force=True))


@pytest.mark.parametrize("name", CURVES)
def test_each_shipped_curve_is_openssls_by_name_and_by_number(load, name):
    assert load(openssl.parameters(name)) == CURVES[name]
    assert load(openssl.parameters(name, EXPLICIT)) == CURVES[name]


@pytest.mark.parametrize("form", ["compressed", "hybrid"])
@pytest.mark.parametrize("name", ["p224", "p256", "secp160k1", "b163", "k233", "c2pnb176v1"])
def test_other_forms_of_the_base_point(load, name, form):
    assert load(openssl.parameters(name, f"{EXPLICIT} -conv_form {form}")) == CURVES[name]


@pytest.mark.parametrize("options", ["-text", "-genkey", f"{EXPLICIT} -text -genkey"])
def test_text_and_keys_beside_the_parameters_are_ignored(load, options):
    assert load(openssl.parameters("p256", options)) == named("p256")


@pytest.mark.parametrize("options", ["", EXPLICIT])
@pytest.mark.parametrize("name", ["secp112r1", "p521"])
def test_der(load, name, options):
    assert load(openssl.parameters(name, f"{options} -outform DER")) == CURVES[name]


def test_a_pipe_from_openssl():
    command = ["openssl", "ecparam", "-name", "secp384r1"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert file.load(Path(f"/dev/fd/{process.stdout.fileno()}")) == named("p384")


def test_a_block_pasted_from_mail(load):
    lines = openssl.parameters("b163", EXPLICIT).splitlines()
    assert load(b"\xef\xbb\xbf" + b"".join(b"  %s \r\n\r\n" % line for line in lines)) == named(
        "b163"
    )


def normal_basis(numbers):
    numbers["field_id"]["parameters"] = keys.CharacteristicTwo(
        {"m": 163, "basis": "1.2.840.10045.1.2.3.1", "parameters": core.Null()}
    )


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: openssl.parameters("p256", EXPLICIT)[:200], "cut short"),
        (lambda: armour(openssl.parameters("p256", f"{EXPLICIT} -outform DER")[:-9]), "damaged"),
        (lambda: armour(b""), "damaged"),
        (lambda: armour(b"abc").replace(b"YWJj", "Y?é".encode()), "not base64"),
        (lambda: armour(core.Null().dump()), "implicit"),
        (lambda: armour(core.ObjectIdentifier("1.2.3.4").dump()), "1.2.3.4.*-param_enc explicit"),
        (lambda: openssl.parameters("p256") + openssl.parameters("p384"), "more than one curve"),
        (lambda: edited("b163", normal_basis), "normal basis"),
        (lambda: edited("p192", lambda n: n.__setitem__("base", b"\0")), "infinity"),
        (lambda: edited("p192", lambda n: n.__setitem__("base", b"\2\1")), "no point has its x"),
        (lambda: edited("p192", lambda n: n.__setitem__("cofactor", 2)), "cofactor is wrong"),
        (lambda: edited("p192", lambda n: n.__setitem__("order", 2**190)), "order is wrong"),
    ],
)
def test_a_faulty_file_is_refused_with_its_cause(load, make, cause):
    with pytest.raises(PkbenchError, match=cause):
        load(make())


@pytest.mark.parametrize("name", ["secp112r1", "sect131r1"])
def test_damage_to_any_byte_is_refused_or_harmless(load, name):
    der = openssl.parameters(name, f"{EXPLICIT} -no_seed -outform DER")
    refused = 0
    for index, flip in ((index, flip) for index in range(len(der)) for flip in (0x01, 0x80)):
        try:
            curve = load(armour(der[:index] + bytes([der[index] ^ flip]) + der[index + 1 :]))
        except PkbenchError:
            refused += 1
        else:
            assert curve == CURVES[name]
    assert refused > len(der)
