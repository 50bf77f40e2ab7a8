"""One small parameter set of each library runs on qemu-arm, on seeded and published operands.

`make test-libraries` runs the other post-quantum sets, and other builds.
"""

import os
from hashlib import sha256

import pytest
from slhdsa.lowlevel import slhdsa
from support import falcon_vectors, modern_vectors, qemu
from support.modern_guests import answers, built, run_on

from pkbench import build, catalog, checks
from pkbench.build import secrets, toolchain
from pkbench.inputs import slh_dsa
from pkbench.inputs.fields import INPUT_FILE, OUTPUT_FILE, unpack
from pkbench.targets.arm import NEWLIB

SMALL_NEWER = ("mlkem-native-512.*", "falcon-512.*", "slh-dsa-sha2-128f.*")
SMALL = ("x25519.mul", "bn254.pairing", "ml-kem-512.*", "ml-dsa-44.*", *SMALL_NEWER)

slow = pytest.mark.skipif(
    not os.environ.get("PKBENCH_TEST_LIBRARIES"), reason="slow: `make test-libraries` runs it"
)


def names(*patterns):
    return [workload.info.name for workload in catalog.select(patterns)]


def passes_its_check(name, profile="O2"):
    workload, program = built(name, profile=profile)
    output = qemu.run(program)
    checks.check(workload, program, output)
    return bool(output.files[OUTPUT_FILE])


@pytest.mark.parametrize("name", names(*SMALL, "slh-dsa-shake-128f.keygen"))
def test_passes_its_check(name):
    assert passes_its_check(name)


@slow
@pytest.mark.parametrize("name", names("ml-*", "mlkem-native-*", "falcon-*", "slh-dsa-*"))
def test_every_post_quantum_set_passes_its_check(name):
    assert passes_its_check(name)


@slow
@pytest.mark.parametrize("profile", ["O0", "Os", "O3"])
@pytest.mark.parametrize("name", names(*SMALL_NEWER))
def test_other_builds_pass_their_checks(name, profile):
    assert passes_its_check(name, profile)


@pytest.mark.parametrize("case", modern_vectors.cases(SMALL), ids=lambda case: case.id)
def test_gives_the_published_answer(case):
    assert answers(case.workload, *case.operands) == list(case.answers)


@pytest.mark.parametrize("degree", [512, pytest.param(1024, marks=slow)])
def test_falcons_guests_make_the_published_record(degree):
    record = falcon_vectors.record_from_guests(degree)
    assert sha256(record).hexdigest() == falcon_vectors.PUBLISHED_SHA256[degree]


def test_slh_dsa_signs_byte_for_byte_as_another_implementation_does():
    workload, program = built("slh-dsa-sha2-128f.sign")
    secret_key, _, message, _ = unpack(program.files[INPUT_FILE])
    key = tuple(secret_key[start : start + 16] for start in range(0, 64, 16))
    # Deterministic signing takes the public seed for its randomness.
    expected = slhdsa.sign(b"\0\3ctx" + message, key, slh_dsa.parameter_set(workload.params))
    assert answers(workload.info.name, secret_key, b"ctx", message, key[2]) == [expected]


def test_mlkem_native_declassifies_only_in_the_build_for_leaks(tmp_path):
    def declassifies(elf):
        (tmp_path / "elf").write_bytes(elf)
        command = [NEWLIB.tool("objdump"), "--disassemble=mlkem_indcpa_keypair_derand", "elf"]
        return "<pkbench_public>" in toolchain.run(command, tmp_path)

    workload, measured = built("mlkem-native-512.keygen")
    marked = build.build(secrets.marked(workload, library_lines=False), "O2", 1).program
    assert declassifies(marked.elf)
    assert not declassifies(measured.elf)
    checks.check(workload, marked, qemu.run(marked))


@pytest.mark.parametrize(
    ("operands", "complaint"),
    [
        ((), b"ends early"),
        ((bytes(31), bytes(32)), b"too short"),
        ((bytes(33), bytes(32)), b"too long"),
        ((bytes(32), (2).to_bytes(32)), b"not on the curve"),
    ],
)
def test_bad_operands_end_the_guest_with_a_message(operands, complaint):
    output = run_on("x25519.mul", *operands)
    assert output.exit_status == 1
    assert complaint in output.stderr
    assert OUTPUT_FILE not in output.files


def test_seeds_share_one_binary_and_differ_in_operands():
    (_, first), (_, second) = built("ml-dsa-44.sign", 1), built("ml-dsa-44.sign", 2)
    assert first.elf == second.elf
    assert first.files != second.files
