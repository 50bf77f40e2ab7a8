import csv
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.results import result, write_database

from pkbench_analysis.errors import AnalysisError
from pkbench_analysis.render.legibility import faults
from pkbench_analysis.studies.sizing.advice import advise, answer
from pkbench_analysis.studies.sizing.designs import designs, pareto_front, smallest_within
from pkbench_analysis.studies.sizing.pareto import pareto_plot

SIZES = (1024, 2048, 4096)
# Stalls at each size, in percent of ideal time.
LOSSES = {"code": ((40, 20, 1), (3, 2, 0)), "data": ((2, 1, 0), (30, 4, 0))}


def rows_of(losses, pairs):
    ideal = {"stall_core": 0, "stall_tlb": 0, "stall_branch": 0, "instructions": 1000}
    return [
        result(
            n, l1=SIZES[i], dcache=SIZES[d], stall_icache=10 * a[i], stall_dcache=10 * b[d], **ideal
        )
        for n, (a, b) in losses.items()
        for i, d in pairs
    ]


GRID = list(product(range(3), repeat=2))
DIAGONAL = [(index, index) for index in range(3)]


@pytest.mark.parametrize(
    ("margin", "expected"),
    [(43, (1024, 1024)), (22, (2048, 2048)), (4, (4096, 2048)), (3.9, (4096, 4096))],
)
def test_the_workload_that_loses_most_decides(margin, expected):
    best = smallest_within(rows_of(LOSSES, GRID), margin)
    assert (best.icache_bytes, best.dcache_bytes) == expected


def test_a_pair_that_was_not_swept_is_summed_and_says_so():
    best = smallest_within(rows_of(LOSSES, DIAGONAL), 5)
    assert (best.icache_bytes, best.dcache_bytes, best.slowdown_percent) == (4096, 2048, 4)
    advice = advise(rows_of(LOSSES, DIAGONAL), 5)
    finding = answer(advice)
    assert "are estimated to be 4 KB of I-cache and 2 KB of D-cache" in finding.headline
    assert "--icache 4KB --dcache 2KB" in finding.detail
    assert "simulated pair within the margin is 4 KB of I-cache and 4 KB" in finding.detail
    _, labels = pareto_plot(advice).figure.axes[0].get_legend_handles_labels()
    assert "On the front, summed" in labels


def test_a_simulated_pair_outranks_the_sum():
    slow = rows_of({"data": ((0, 0, 0), (0, 9, 0))}, [(2, 1)])
    best = smallest_within(rows_of(LOSSES, DIAGONAL) + slow, 5)
    assert (best.icache_bytes, best.dcache_bytes) == (4096, 4096)


def test_rows_of_two_latencies_are_refused():
    with pytest.raises(AnalysisError, match="one machine"):
        smallest_within([result(), result(latency=96)], 5)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    st.dictionaries(
        st.sampled_from("abc"), st.tuples(*[st.tuples(*[st.integers(0, 50)] * 3)] * 2), min_size=1
    )
)
def test_the_front_is_the_designs_that_nothing_dominates(losses):
    points = {(SIZES[i] + SIZES[d], max(a[i] + b[d] for a, b in losses.values())) for i, d in GRID}
    undominated = [
        p for p in points if not any(q != p and q[0] <= p[0] and q[1] <= p[1] for q in points)
    ]
    front = pareto_front(designs(rows_of(losses, GRID)))
    assert [(d.total_bytes, d.slowdown_percent) for d in front] == sorted(undominated)


def test_advise_answers_with_a_table_and_a_figure(pkbench, tmp_path):
    database = write_database(tmp_path / "a.db", rows_of(LOSSES, GRID))
    status, output, _ = pkbench("advise", "--db", database, "-w", "data", "--within", "6 %")
    assert status == 0
    assert "keep data within 6% of ideal memory are 1 KB of I-cache and 2 KB of D-cache" in output
    with (tmp_path / "figures" / "advice-pareto.csv").open() as file:
        (advised,) = (row for row in csv.DictReader(file) if row["advised"] == "1")
    assert (advised["icache_bytes"], advised["dcache_bytes"]) == ("1024", "2048")
    assert (tmp_path / "figures" / "advice-pareto-front.tex").exists()
    assert "No swept caches keep" in pkbench("advise", "--db", database, "--within", "0.5%")[1]


def test_an_answer_says_when_the_sweep_limited_it():
    advice = advise(rows_of(LOSSES, GRID) + rows_of({"once": LOSSES["code"]}, [(2, 2)]), 50)
    assert "No smaller I-cache was compared" in answer(advice).detail
    assert "Sizes that every workload has: I 4 KB and D 4 KB." in advice.notes


def test_the_pareto_figure_is_legible():
    assert faults(pareto_plot(advise(rows_of(LOSSES, DIAGONAL), 5))) == []


@pytest.mark.parametrize("margin", ["-5%", "five", "nan", "0.05", ""])
def test_a_bad_or_ambiguous_margin_is_refused(pkbench, many_experiments, margin):
    status, _, errors = pkbench("advise", "--db", many_experiments, f"--within={margin}")
    assert status == 2 and "--within" in errors
