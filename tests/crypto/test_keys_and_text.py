"""A curve from OpenSSL's keys, certificates and printed text."""

import subprocess
from functools import cache

import pytest
from support import openssl

from pkbench.crypto.curves import file, named, shipped
from pkbench.errors import PkbenchError

EXPLICIT = "-param_enc explicit"
CURVES = {known.name: known.curve for known in shipped.known()}
SIGNED = "req -new -key /dev/stdin -subj /CN=test"
CONTAINERS = {
    "SEC 1": "ec",
    "PKCS 8": "pkcs8 -topk8 -nocrypt",
    "public key": "pkey -pubout",
    "certificate": f"{SIGNED} -x509",
    "request": SIGNED,
}


@pytest.fixture
def load(tmp_path):
    def load(content):
        (tmp_path / "curve").write_bytes(content)
        return file.load(tmp_path / "curve")

    return load


def run(command, given=b""):
    words = ["openssl", *command.split()]
    return subprocess.run(words, input=given, capture_output=True, check=True).stdout


@cache
def key(name, options=""):
    return openssl.parameters(name, f"{options} -genkey -noout")


def certificate(private):
    return run(CONTAINERS["certificate"], private)


def printed(name, options=EXPLICIT):
    return openssl.parameters(name, f"{options} -text -noout")


@pytest.mark.parametrize("form", ["-outform PEM", "-outform DER"])
@pytest.mark.parametrize(
    ("name", "options"), [("p256", ""), ("b163", ""), ("p384", EXPLICIT), ("k233", EXPLICIT)]
)
@pytest.mark.parametrize("container", CONTAINERS)
def test_a_key_or_a_certificate_gives_its_curve(load, container, name, options, form):
    assert load(run(f"{CONTAINERS[container]} {form}", key(name, options))) == named(name)


@pytest.mark.parametrize("name", CURVES)
def test_the_text_of_each_shipped_curve_by_name_and_by_number(load, name):
    assert load(printed(name, "")) == CURVES[name]
    assert load(printed(name)) == CURVES[name]


@pytest.mark.parametrize("options", ["", EXPLICIT, f"{EXPLICIT} -conv_form compressed"])
def test_the_text_of_a_key_or_a_certificate_even_when_pasted(load, options):
    private = key("k163", options)
    for text in (run("pkey -text -noout", private), run("x509 -text -noout", certificate(private))):
        assert load(text) == named("k163")
        pasted = b"".join(b"%s \r\n\r\n" % line.strip() for line in text.upper().splitlines())
        assert load(b"\xef\xbb\xbf" + pasted) == named("k163")


def test_blocks_with_no_curve_are_passed_over(load):
    issuer = certificate(run("genpkey -algorithm ed25519"))
    trusted = run("x509 -addtrust serverAuth", certificate(key("p256")))
    assert load(issuer + trusted + key("p256", EXPLICIT)) == named("p256")


LOCK = "-passout pass:secret"


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: run(f"ec -aes128 {LOCK}", key("p256")), "encrypted.*-pubout"),
        (lambda: run(f"pkcs8 -topk8 {LOCK}", key("p256")), "encrypted.*-pubout"),
        (lambda: run(f"pkcs8 -topk8 {LOCK} -outform DER", key("p256")), "encrypted.*-pubout"),
        (lambda: run("genpkey -algorithm ed25519"), "type ed25519"),
        (lambda: run("genpkey -algorithm x25519 -outform DER"), "type x25519"),
        (lambda: certificate(run("genrsa 1024")), "type rsa"),
        (lambda: run("genrsa -traditional 1024"), "RSA PRIVATE KEY"),
        (lambda: certificate(key("p256")) + certificate(key("b163")), "more than one curve"),
        (lambda: certificate(key("p256"))[:-40], "CERTIFICATE block is cut short"),
        (lambda: run("x509 -outform DER", certificate(key("p256")))[:-1], "damaged"),
        (lambda: printed("p256", "") + printed("p384", ""), "more than one curve"),
        (lambda: printed("p256", "") + printed("p384"), "more than one curve"),
        (lambda: printed("p256").split(b"Order")[0], "cut short: it has no Order"),
        (lambda: printed("p256").replace(b"5a:c6", b"5a:c7"), "not on the curve"),
        (lambda: printed("p256").replace(b"5a:c6", b"5a:c"), "B is cut short"),
        (lambda: b"ASN1 OID: frp256v1\n", "frp256v1.*-param_enc explicit"),
    ],
)
def test_a_file_with_no_one_usable_curve_is_refused_with_its_cause(load, make, cause):
    with pytest.raises(PkbenchError, match=cause):
        load(make())


@pytest.mark.parametrize("container", ["SEC 1", "PKCS 8", "certificate"])
def test_damage_to_any_byte_is_refused_or_harmless(load, container):
    der = run(f"{CONTAINERS[container]} -outform DER", key("p256"))
    refused = 0
    for index in range(len(der)):
        try:
            curve = load(der[:index] + bytes([der[index] ^ 0x80]) + der[index + 1 :])
        except PkbenchError:
            refused += 1
        else:
            assert curve == named("p256")
    assert refused > 10
