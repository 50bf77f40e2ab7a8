"""The study of extensions: its answers on made-up rows, and its variants' code."""

import hashlib
from pathlib import Path

import pytest
from support import engine, guest, riscv
from support.extensions import machine, plugin
from support.results import result

from pkbench_analysis.errors import Unsupported
from pkbench_analysis.render.legibility import faults
from pkbench_analysis.studies import extensions
from pkbench_analysis.studies.extensions import keccak, multiplier, risc_v

VARIANTS = Path(extensions.__file__).parent / "variants"
NO_STALLS = dict.fromkeys(("stall_icache", "stall_dcache", "stall_core", "stall_tlb"), 0)


def row(workload, family, instructions, keys=None, l1=32768, **columns):
    counts = {**NO_STALLS, "stall_branch": 0, "instructions": instructions, "region": "kernel"}
    return result(workload, family=family, l1=l1, machine=keys, **counts | columns)


def with_unit(name, kind, cycles):
    return {"plugins": (plugin(name),), f"core.{kind}s": name, f"{name}.cycles": cycles}


def test_the_multiplier_is_set_beside_the_published_saving():
    def ecc(*arguments, **columns):
        return row("ec-dh.b163", "binary-field", *arguments, **columns)

    fast, slow = (with_unit("clmul", "instruction", cycles) for cycles in (1, 16))
    rows = [
        ecc(1000),
        ecc(1000, l1=1024, stall_icache=600, stall_dcache=300, stall_core=100),
        ecc(400, fast, variant="clmul"),
        ecc(400, fast, variant="clmul", l1=1024, stall_icache=10),
        ecc(400, slow, variant="clmul", stall_core=350),
        # The plain program never uses the unit, so this is not of the study.
        ecc(1000, fast),
    ]
    plot, table, finding = multiplier.exhibits(rows)
    assert faults(plot) == []
    assert table.rows[0][2:] == [1000, 1, 30, 15, 5, 32, 32]
    assert [table.rows[1][2:4], table.rows[1][-2:]] == [[400, 0.4], [1, 1]]
    assert "saves binary-field ECC 60%" in finding.headline
    assert "by +19 points. At a latency of 16 it saves 25%" in finding.detail
    with pytest.raises(Unsupported, match="sweep extensions"):
        list(multiplier.exhibits(rows[2:]))


def test_how_slow_the_accelerator_may_be():
    # Ten calls, and 260 cycles of other work.
    rows = [row("ml-kem-768.encaps", "post-quantum", 5260)] + [
        row("ml-kem-768.encaps", "post-quantum", 260, keys, stall_accelerator=10 * cycles)
        for cycles in (24, 100, 1000)
        for keys in [with_unit("keccak", "accelerator", cycles)]
    ]
    plot, _, limits, _ = keccak.exhibits(rows)
    assert faults(plot) == []
    assert limits.rows[0][1:] == pytest.approx([29, 500])
    assert list(keccak.exhibits(rows[:3]))[2].rows[0][2] is None


@pytest.mark.parametrize("exhibits", [multiplier.exhibits, keccak.exhibits, risc_v.exhibits])
def test_other_rows_are_passed_over(exhibits):
    with pytest.raises(Unsupported, match="sweep extensions"):
        list(exhibits([result(), result(l1=2048)]))


SHAKE = """
#include <stdio.h>
static void KeccakF1600_StatePermute(uint64_t* state) { state[0] = 0; }
int main(void) {
    uint64_t state[25] = {[0] = 0x1f, [20] = 1ULL << 63};
    for (int block = 0; block < 2; block++) {
        KeccakF1600_StatePermute(state);
        fwrite(state, 1, 168, stdout);
    }
}
"""
PRODUCT = """
#include <stdio.h>
static unsigned mr_mul2(unsigned a, unsigned b, unsigned* low) { return *low = 0; }
int main(void) {
    unsigned low, high = mr_mul2(0x80000003, 0xc0000001, &low);
    printf("%08x%08x", high, low);
}
"""


def printed(source, header, on):
    flags = ("-include", str(VARIANTS / header))
    return engine.run(guest.from_c(source, core=on.core_name, cflags=flags), [on]).output.stdout


@pytest.mark.parametrize("added", ["none", "zbkb+zbkc"])
def test_the_interleaved_keccak_gives_shake(added):
    on = riscv.machine("ibex", added)
    assert printed(SHAKE, "interleaved.h", on) == hashlib.shake_128().digest(2 * 168)


def test_both_multipliers_take_the_place_of_the_librarys():
    product = 0xC0000001 << 31 ^ 0xC0000001 << 1 ^ 0xC0000001
    for on in (machine("xscale", plugin("clmul")), riscv.machine("ibex", "zbkb+zbkc")):
        assert printed(PRODUCT, "clmul.h", on) == b"%016x" % product
