"""The claims are tried on the paper's own tables, and on two made-up worlds."""

from itertools import product

import pytest
from support.paper_results import paper_workloads
from support.results import SIZES, result

from pkbench_analysis.errors import Unsupported
from pkbench_analysis.studies.paper.claims import measures
from pkbench_analysis.studies.paper.claims.catalogue import CLAIMS
from pkbench_analysis.studies.paper.claims.counts import counts_beside_paper
from pkbench_analysis.studies.paper.claims.evidence import from_paper
from pkbench_analysis.studies.paper.claims.verdicts import paper_claims


def test_a_variant_is_no_evidence():
    with pytest.raises(Unsupported):
        list(paper_claims([row._replace(variant="mine") for row in as_the_paper_says("paper")]))


def kind(name):
    if name.startswith("ec-"):
        return name.partition(".")[2]
    return next((k for k in ("rsa", "bf", "rj", "pgp") if name.startswith(k)), "classic")


def world(build, counts, rates, *, latency_matters=True):
    """`counts(name)` gives instructions, loads and stores; `rates(name, size)` I and D MPKI."""
    for workload, size, latency in product(paper_workloads(), SIZES, (24, 96)):
        name = workload["workload"]
        if kind(name)[1:] in ("233", "283", "409", "224", "256", "384"):
            continue
        columns = dict(zip(("instructions", "loads", "stores"), counts(name), strict=True))
        for side, rate in zip(("icache", "dcache"), rates(name, size), strict=True):
            columns[f"{side}_misses"] = misses = columns["instructions"] * rate // 1000
            columns[f"stall_{side}"] = misses * (14 + (latency if latency_matters else 24))
        yield result(**workload | columns, l1=size, latency=latency, build=build)


def as_the_paper_says(build):
    def counts(name):
        short = name.replace("b571", "b163").replace("p521", "p192").replace(".dec", ".enc")
        scale = 1 if short == name else 20
        return [scale * from_paper().counts[short][k] for k in ("instructions", "loads", "stores")]

    def rates(name, size):
        icache, dcache = {
            **{
                "classic": (20, 10),
                "rsa": (5, 20),
                "pgp": (20, 10),
                "bf": (90, 99),
                "rj": (90, 99),
            },
            **{"b163": (130, 15), "b571": (150, 15), "p192": (50, 10), "p521": (140, 10)},
        }[kind(name)]
        return icache * (size < 16384), dcache * (size < 2048)

    return list(world(build, counts, rates))


def the_opposite(build):
    def counts(name):
        millions, loads = {"b163": (2, 30), "p192": (40, 10), "rj": (1, 41)}.get(
            kind(name), (1, 40)
        )
        return millions * 10**6, millions * 10**4 * loads, 0

    def rates(name, _):
        others = {"classic": (50, 5), "rsa": (50, 1), "bf": (50, 1), "rj": (50, 1), "pgp": (1, 99)}
        return others.get(kind(name), (1, 2 if kind(name)[0] == "b" else 3))

    return list(world(build, counts, rates, latency_matters=False))


def judged(rows):
    *findings, table = paper_claims(rows)
    keys = [column.key for column in table.columns]
    return findings, [dict(zip(keys, line, strict=True)) for line in table.rows], table


@pytest.mark.parametrize(
    ("measure", "value", "case"),
    [
        (measures.instructions, 92_351_655 / 101_343_319, "ec-verify.p192"),
        (
            measures.binary_load_share,
            100 * (32_241_048 / 80_758_444 - 36_231_691 / 95_408_044),
            "ec-sign.b163",
        ),
        (
            measures.memory_references,
            (36_574_617 + 17_283_606) / (38_170_154 + 17_675_779),
            "ec-verify.b163",
        ),
    ],
)
def test_measures_of_the_papers_table_7(measure, value, case):
    (claim,) = (claim for claim in CLAIMS if claim.measure is measure)
    assert claim.judge(from_paper()).worst == (pytest.approx(value), case)


def test_every_claim_can_hold_and_can_fail_each_build_on_its_own():
    findings, lines, table = judged(as_the_paper_says("paper") + the_opposite("O2"))
    assert [line["verdict_paper"] for line in lines] == ["holds"] * len(CLAIMS)
    assert [line["verdict_O2"] for line in lines] == ["fails"] * len(CLAIMS)
    assert (lines[0]["cases_holding_paper"], lines[0]["cases_holding_O2"]) == ("8 of 8", "1 of 8")
    assert "At -O2, 0 of the paper's 22 claims hold" in findings[0].headline
    assert "inferred paper build, 22 of" in findings[1].headline
    assert "inference" in " ".join(table.notes)


def test_a_claim_with_one_workload_missing_is_not_judged():
    rows = [row for row in as_the_paper_says("O2") if row.workload != "elgd.1024"]
    _, lines, _ = judged(rows)
    assert (lines[0]["value_O2"], lines[0]["verdict_O2"]) == (None, "no data")
    assert lines[14]["verdict_O2"] == "holds"
    assert {line["verdict_paper"] for line in lines} == {"no data"}


@pytest.mark.parametrize(("stalls", "shown", "verdict"), [(0, 75, "fails"), (160, 75.001, "holds")])
def test_rounding_never_hides_which_side_of_the_threshold_a_value_is_on(stalls, shown, verdict):
    ideal = {"stall_core": 0, "stall_tlb": 0, "stall_branch": 0}
    row = result("ec-dh.b163", stall_icache=3_000_000, stall_dcache=stalls, **ideal)
    line = judged([row])[1][14]
    assert (line["value_O2"], line["verdict_O2"]) == (shown, verdict)


def test_kernel_regions_cannot_judge_a_paper_about_whole_programs():
    with pytest.raises(Unsupported):
        judged([result("ec-dh.b163", region="kernel")])


def test_our_counts_stand_beside_the_published_ones():
    table, sizes = counts_beside_paper([result(instructions=6_000_000, backend="gem5")])
    assert sizes.cells()[0][:3] + sizes.cells()[0][-4:] == [
        "dh.1024",
        "47",
        "–",
        "124",
        "59",
        "128",
        "4",
    ]
    assert table.rows[0][:7] == ["dh.1024", 165.901894, None, 6.0, 54.590385, None, None]


def test_findings_on_another_machine_or_on_stale_rows_say_so():
    rows = [
        row._replace(machine_json=row.machine_json.replace("fifo", "lru"), run_id=1)
        for row in as_the_paper_says("O2")
    ]
    findings, _, _ = judged([*rows, rows[0]._replace(backend_version="0", run_id=0)])
    assert "ec-dh.b163 stalls" in findings[-1].headline
    assert all("LRU" in each.detail and "of the simulator" in each.detail for each in findings)
