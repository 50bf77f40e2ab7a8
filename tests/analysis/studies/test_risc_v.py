"""The study of instruction sets, from made-up rows whose answers are worked out here."""

import pytest
from support.results import SIZES, result

from pkbench_analysis.errors import Unsupported
from pkbench_analysis.render.legibility import faults
from pkbench_analysis.studies.risc_v.claims import claims_by_core
from pkbench_analysis.studies.risc_v.kernels import kernels_by_core


def sweep(core, name="ec-dh.b163", times=1, region="kernel", **keys):
    """At 1 KB, the I-cache's stalls equal the ideal time, and the D-cache's are 8% of it."""
    ideal = 1_000_000 * times
    return [
        result(
            name,
            l1=size,
            machine={"core.model": core, **keys},
            region=region,
            instructions=ideal,
            library_code_bytes=20_000 // times,
            stall_icache=ideal * 1024 // size * times,
            stall_dcache=ideal * 1024 // size * 8 // 100,
            **dict.fromkeys(("stall_core", "stall_branch", "stall_tlb"), 0),
        )
        for size in SIZES
    ]


def test_each_core_is_set_beside_xscale():
    rows = [*sweep("xscale"), *sweep("xscale", "dh.1024")]
    rows += [*sweep("ibex", times=4), *sweep("ibex", "dh.1024")]
    finding, summary, plot, table = kernels_by_core(rows)
    # The geometric mean of 4 and 1 is 2. I-stalls of 100% at 1 KB are under 5% from 32 KB.
    at_1kb = (4 * (1 + 4 + 0.08) / (1 + 1 + 0.08)) ** 0.5
    at_32kb = (4 * (1 + 4.08 / 32) / (1 + 1.08 / 32)) ** 0.5
    assert summary.rows[0] == ["XScale", 1, 1, 1, 1, 32, 2]
    assert summary.rows[1][1:5] == pytest.approx([2, at_32kb, at_1kb, 0.5])
    assert summary.rows[1][5:] == ["over 32", 2]
    assert f"{at_1kb:.2f} times with 1 KB" in finding.headline
    assert (len(table.rows), len(plot.rows)) == (4, 4 * len(SIZES))
    assert not faults(plot)


def test_a_verdict_that_changes_is_named_with_its_cores():
    rows = [
        row
        for core, times in (("xscale", 1), ("ibex", 1), ("cv32e40p", 4))
        for row in sweep(core, times=times, region="whole")
    ]
    finding, table = claims_by_core(rows)
    # Claim 15 is of stalls over 75%, which are 1.08 of 2.08, or else 4.08 of 5.08.
    assert table.rows[0][0] == 15
    assert table.rows[0][3:] == [51.92, "fails", 51.92, "fails", 80.31, "holds"]
    assert "2 of 3 claims get XScale's verdict" in finding.headline
    assert finding.detail.startswith("Unlike on XScale, claim 15 holds on CV32E40P.")


@pytest.mark.parametrize("maker", [claims_by_core, kernels_by_core])
@pytest.mark.parametrize(
    "others",
    [
        {"core": "cortex-m4"},
        {"core": "ibex", "l1.ways": 2},
        {"core": "ibex", "l2.bytes": 16384},
        {"core": "ibex", "core.extensions": "zbb"},
    ],
)
def test_only_a_plain_risc_v_core_behind_the_papers_caches_is_compared(maker, others):
    with pytest.raises(Unsupported, match="pkbench sweep risc-v"):
        next(maker([*sweep("xscale"), *sweep(**others)]))
