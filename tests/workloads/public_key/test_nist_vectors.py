"""The host's signatures, and the guests' verifiers, against NIST's FIPS 186-3 vectors."""

import hashlib

import pytest
from support import cavp, kernels, qemu

from pkbench import checks
from pkbench.crypto import classic
from pkbench.crypto.curves import NIST_NAMES, ecdsa, named, record

DSA_SIZES = ["L=1024, N=160", "L=2048, N=224", "L=3072, N=256"]


def digest_of(case, digest="SHA-1"):
    return hashlib.new(digest.replace("-", ""), bytes.fromhex(case["Msg"])).digest()


def one_of_each_verdict(cases):
    """A valid signature, and one for each of the four things that NIST changes."""
    chosen = list({case["Result"][:4]: case for case in cases}.values())
    assert len(chosen) == 5
    return chosen


def dsa_group(case):
    p, q, g = cavp.numbers(case, "P Q G")
    return {"bits": p.bit_length(), "p": p, "q": q, "g": g}


def assert_verdict(name, case, files):
    """The guest's verdict is NIST's, and the host's check agrees with it."""
    workload, program, _ = kernels.run(name)
    r, s = cavp.numbers(case, "R S")
    given = {"input.asc": bytes.fromhex(case["Msg"]), "input.sig": record.write({"r": r, "s": s})}
    program = kernels.with_files(program, files | given)
    output = qemu.run(program)
    assert output.exit_status == (0 if case["Result"].startswith("P") else 1)
    checks.resolve(workload.check)(program, output, workload.params)


@pytest.mark.parametrize("digest", ["SHA-1", "SHA-512"])
@pytest.mark.parametrize("name", NIST_NAMES)
def test_ecdsa_keys_and_signatures(name, digest):
    case = cavp.sections("ECDSA/FIPS_186-3/SigGen.txt", "S")[cavp.ecdsa_section(name, digest)][0]
    curve, (d, k, x, y, r, s) = named(name), cavp.numbers(case, "d k Qx Qy R S")
    assert curve.multiply(d, curve.base) == (x, y)
    assert ecdsa.sign(curve, d, k, digest_of(case, digest)) == (r, s)


@pytest.mark.parametrize("name", ["p192", "p256", "b163", "b233", "k163"])
def test_ecdsa_verification_on_the_host_and_in_the_guest(name):
    cases = cavp.sections("ECDSA/FIPS_186-3/SigVer.rsp", "Result")[cavp.ecdsa_section(name)]
    for case in one_of_each_verdict(cases):
        public = record.write(record.coordinates(tuple(cavp.numbers(case, "Qx Qy"))))
        assert_verdict(f"ec-verify.{name}", case, {"public.key": public})


@pytest.mark.parametrize("digest", ["SHA-1", "SHA-512"])
@pytest.mark.parametrize("size", DSA_SIZES)
def test_dsa_signatures(size, digest):
    case = cavp.sections("DSA/FIPS_186-3/SigGen.txt", "S")[f"mod = {size}, {digest}"][0]
    x, k, r, s = cavp.numbers(case, "X K R S")
    assert classic.dsa_sign(dsa_group(case), x, k, digest_of(case, digest)) == (r, s)


@pytest.mark.parametrize("size", DSA_SIZES)
def test_dsa_verification_on_the_host_and_in_the_guest(size):
    cases = cavp.sections("DSA/FIPS_186-3/SigVer.rsp", "Result")[f"mod = {size}, SHA-1"]
    for case in one_of_each_verdict(cases):
        files = {"group.txt": dsa_group(case), "public.key": {"y": int(case["Y"], 16)}}
        assert_verdict("dsverify.1024", case, {k: record.write(v) for k, v in files.items()})
