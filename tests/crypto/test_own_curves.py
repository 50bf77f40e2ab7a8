"""`--curve FILE`, from the file to a checked run on real MIRACL."""

from dataclasses import replace

import pytest
from support import kernels, openssl, qemu

from pkbench import catalog, checks
from pkbench.catalog.curves import for_curve_file
from pkbench.crypto.curves import BinaryCurve, PrimeCurve, named, record
from pkbench.crypto.curves.gf2m import BinaryField
from pkbench.errors import PkbenchError

UNKNOWN = PrimeCurve(p=2**127 - 1, a=2**127 - 4, b=7, base=(2, 3))


@pytest.fixture
def select(tmp_path):
    def select(content, *patterns, name="mine.txt"):
        (tmp_path / name).write_bytes(content)
        return for_curve_file(tmp_path / name, patterns)

    return select


def names(selection):
    return [workload.info.name for workload in selection.workloads]


def run_and_check(selection):
    assert selection.workloads
    for workload in selection.workloads:
        program = kernels.program_of(workload)
        checks.check(workload, program, qemu.run(program))


def test_a_nist_curve_gives_the_built_in_workloads(select):
    selection = select(openssl.parameters("b283", "-param_enc explicit"))
    wanted = ["ec-dh.b283", "ec-sign.b283", "ec-verify.b283", "ec-elg.b283"]
    assert selection.workloads == catalog.select(wanted)
    assert "is called b283" in selection.notes[0]


@pytest.mark.parametrize(
    "name",
    [
        "secp112r2",  # a cofactor, and an order narrower than the hash
        "secp160k1",  # a = 0, and an order one word wider than the field
        "brainpoolP160r1",  # a full-width a
        "sect113r1",  # a trinomial, and a full-width a
        "c2pnb176v1",  # an even degree, and a large cofactor
    ],
)
def test_every_kernel_runs_on_other_standard_curves(select, name):
    selection = select(openssl.parameters(name), "*")
    assert len(selection.workloads) == 7
    assert {workload.info.tags["curve"] for workload in selection.workloads} == {name}
    run_and_check(selection)


@pytest.mark.parametrize(
    "curve",
    [
        PrimeCurve(p=2**32 - 5, a=5, b=2**32 - 9, base=(0, 0)),
        BinaryCurve(field=BinaryField((128, 7, 2, 1, 0)), a=13, b=7, base=(0, 0)),
        BinaryCurve(field=BinaryField((97, 91, 0)), a=0, b=1, base=(0, 0)),
    ],
    ids=["one-word", "whole-words", "close-degrees"],
)
def test_kernels_that_need_no_order_run_without_one(select, curve):
    base = next(filter(None, (curve.decompress(x, 0) for x in range(99, 199))))
    run_and_check(select(record.write_curve(replace(curve, base=base)), "ec-dh", "protocols"))


def test_kernels_that_need_an_unknown_order_say_so(select):
    selection = select(record.write_curve(UNKNOWN))
    assert names(selection) == ["ec-dh.mine", "ec-elg.mine"]
    assert selection.workloads[0].info.security_bits is None
    assert (
        "Skipping ec-sign and ec-verify: ECDSA needs the base point's order" in selection.notes[0]
    )
    with pytest.raises(PkbenchError, match="ec-sign needs the base point's order"):
        select(record.write_curve(UNKNOWN), "ec-dh", "ec-sign")


def test_patterns_pick_kernels_or_else_other_workloads(select):
    content = openssl.parameters("secp256k1")
    selection = select(content, "EC-DH.*", "eces-*", "dh.1024", "ec-dh.p256")
    on_curve = ["ec-dh.secp256k1", "eces-enc.secp256k1", "eces-dec.secp256k1"]
    assert names(selection) == [*on_curve, "dh.1024", "ec-dh.p256"]
    assert selection.workloads[0].info.security_bits == 128
    with pytest.raises(PkbenchError, match="nothing selected runs on the curve"):
        select(content, "ec-dh.p256")


def test_another_curve_never_takes_a_standard_name(select):
    p256 = named("p256")
    moved = replace(p256, base=p256.negate(p256.base))
    assert names(select(record.write_curve(moved), "ec-dh", name="P256.txt")) == ["ec-dh.P256-own"]
