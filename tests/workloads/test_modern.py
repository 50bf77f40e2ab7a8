"""One small parameter set of each library runs on qemu-arm, on seeded and published operands."""

from dataclasses import replace

import pytest
from support import modern_vectors, qemu

from pkbench import build, catalog, checks
from pkbench.inputs.fields import INPUT_FILE, OUTPUT_FILE, pack, unpack

SMALL = ("x25519.mul", "bn254.pairing", "ml-kem-512.*", "ml-dsa-44.*")


def built(name, seed=1):
    (workload,) = catalog.select([name])
    build.prepare([workload], ["O2"])
    return workload, build.build(workload, "O2", seed).program


def run_on(name, *operands):
    _, program = built(name)
    return qemu.run(replace(program, files={INPUT_FILE: pack(*operands)}))


@pytest.mark.parametrize("name", [workload.info.name for workload in catalog.select(SMALL)])
def test_passes_its_check(name):
    workload, program = built(name)
    output = qemu.run(program)
    checks.check(workload, program, output)
    assert output.files[OUTPUT_FILE]


@pytest.mark.parametrize("case", modern_vectors.cases(SMALL), ids=lambda case: case.id)
def test_gives_the_published_answer(case):
    output = run_on(case.workload, *case.operands)
    assert unpack(output.files[OUTPUT_FILE]) == list(case.answers)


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
