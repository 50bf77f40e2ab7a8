"""The ranking, on made-up times whose ranks can be worked out by hand."""

import csv
import subprocess
import sys
from statistics import geometric_mean

import pytest
from support.results import result, write_database

from pkbench_analysis.errors import AnalysisError, Unsupported
from pkbench_analysis.render import legibility
from pkbench_analysis.render.finding import Finding
from pkbench_analysis.render.plot import Plot
from pkbench_analysis.studies import libraries
from pkbench_analysis.studies.libraries.findings import findings
from pkbench_analysis.studies.libraries.published import PAPER_RANKS

KB = 1024


def timed(library, operation, size, cycles, *, l1=32 * KB, group="integer", **columns):
    """A row of exactly 1000 × `cycles` cycles."""
    tags = {"library": library, "group": group, "operation": operation, "size": str(size)}
    stalls = dict.fromkeys(("stall_icache", "stall_dcache", "stall_tlb", "stall_branch"), 0)
    defaults = {"suite": "bignum", "region": "kernel", "tags": tags, "instructions": 1000}
    columns = defaults | stalls | {"stall_core": round(1000 * cycles) - 1000} | columns
    return result(columns.pop("name", f"{library}.{operation}.{size}"), l1=l1, **columns)


def made(rows):
    return {e.name: e for e in libraries.exhibits(rows) if not isinstance(e, Finding)}


def ranks_of(table):
    return {row[1]: list(row[2:]) for row in table.rows}


def two_libraries(l1=32 * KB, a_mul=1):
    """With the defaults, b is 2 and 8 times slower at mul, and a is twice as slow at gcd."""
    return [
        timed("a", "mul", 768, 10 * a_mul, l1=l1),
        timed("b", "mul", 768, 20, l1=l1),
        timed("a", "mul", 1024, 100 * a_mul, l1=l1),
        timed("b", "mul", 1024, 800, l1=l1),
        timed("a", "gcd", 768, 6, l1=l1),
        timed("b", "gcd", 768, 3, l1=l1),
    ]


def test_ranks_are_means_over_sizes_and_then_over_operations():
    assert ranks_of(made(two_libraries())["library-ranks"]) == {
        "multiply": pytest.approx([1, 4]),
        "GCD": pytest.approx([2, 1]),
        "overall": pytest.approx([2**0.5, 2]),
    }


def test_the_papers_overall_ranks_follow_from_its_operation_ranks():
    for ranks in PAPER_RANKS.values():
        for platforms in ranks.values():
            for *operations, overall in filter(None, platforms):
                assert geometric_mean(operations) == pytest.approx(overall, abs=0.011)


def test_what_a_library_lacks_is_marked_and_in_no_mean():
    extra = [timed("a", "inv", 768, 50), timed("a", "mul", 2048, 7)]
    table = made(two_libraries() + extra)["library-ranks"]
    assert ranks_of(table)["inverse *"] == [1, None]
    assert ranks_of(table)["overall"] == pytest.approx([2**0.5, 2])
    assert "not every library has multiply at 2048" in " ".join(table.notes)


def test_a_library_without_curves_is_left_out_of_that_group_alone():
    curves = [
        timed(n, "point-mul", "p192", t, group="prime-curve") for n, t in (("b", 9), ("c", 3))
    ]
    table = made(two_libraries() + curves)["library-ranks"]
    assert table.rows[-1] == ["Prime curves", "overall", None, pytest.approx(3), pytest.approx(1)]
    assert "Prime curves are ranked without a." in table.notes


def test_a_library_alone_in_its_group_gets_no_rank_there():
    rows = [*two_libraries(), timed("b", "point-mul", "p192", 9, group="prime-curve")]
    assert {row[0] for row in made(rows)["library-ranks"].rows} == {"Integers"}


def test_libraries_with_nothing_in_common_get_no_overall_rank():
    table = made([*two_libraries(), timed("c", "inv", 768, 5)])["library-ranks"]
    assert ranks_of(table)["overall"] == [None] * 3


def test_a_small_cache_that_changes_the_order_is_shown():
    rows = two_libraries() + two_libraries(4 * KB, a_mul=1.5) + two_libraries(KB, a_mul=8)
    exhibits = made(rows)
    assert [row[-1] for row in exhibits["library-order"].rows] == ["a, b", "a, b", "b, a *"]
    overall, multiply = exhibits["library-order-changes"].rows
    assert overall[1:5] == ["overall", "b", "a", "1 KB"]
    assert multiply[1:] == ["multiply", "b", "a", "1 KB", pytest.approx(4), pytest.approx(0.5)]
    headlines = [e.headline for e in libraries.exhibits(rows) if isinstance(e, Finding)]
    assert "A small cache changes the libraries' overall order on integers." in headlines


def test_a_swap_within_the_tie_margin_is_no_change():
    rows = [timed("a", "gcd", 768, 100), timed("b", "gcd", 768, 101)]
    rows += [timed("a", "gcd", 768, 201, l1=KB), timed("b", "gcd", 768, 200, l1=KB)]
    assert "library-order-changes" not in made(rows)


def test_a_size_that_was_only_partly_swept_is_not_compared_with_the_others():
    rows = two_libraries() + two_libraries(4 * KB) + two_libraries(KB)[4:]
    assert [row[1] for row in made(rows)["library-order"].rows] == ["32 KB", "4 KB"]


def test_other_builds_latencies_and_regions_are_not_mixed_in():
    others = [
        timed("b", "gcd", 768, 999, **setting)
        for setting in ({"build": "O0"}, {"latency": 96}, {"region": "whole"})
    ]
    assert ranks_of(made(two_libraries() + others)["library-ranks"])["GCD"] == pytest.approx([2, 1])


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([timed("a", "mul", 768, 1)], "two libraries"),
        ([timed(name, "mul", 768, 1, region="whole") for name in "ab"], "kernel region"),
        (
            [timed(name, "mul", 768, 1, inputs=f'{{"in": "{name}"}}') for name in "ab"],
            "different inputs",
        ),
        ([*two_libraries(), timed("a", "mul", 768, 1, name="copy")], "same tags"),
    ],
)
def test_rows_that_cannot_be_ranked_are_refused(rows, cause):
    with pytest.raises(Unsupported, match=cause):
        libraries.exhibits(rows)


def test_a_size_that_was_not_swept_is_an_error_that_lists_the_others():
    with pytest.raises(AnalysisError, match="not swept at 2 KB, only at 1 KB and 32 KB"):
        libraries.compare(two_libraries() + two_libraries(KB), 2 * KB)


def whole_experiment():
    times = {"miracl": 6, "openssl": 12, "cryptopp": 30, "mbedtls": 90, "miracl-kcm": 4}
    times |= {"gmp": 2, "ntl": 2.2, "cln": 3}
    groups = {
        "integer": ("mul exp3 exp65537 exp gcd inv", "768 1024 2048 4096", 8),
        "prime-curve": ("point-add point-mul", "p192 p224 p256 p384 p521", 5),
        "binary-curve": ("point-add point-mul", "b163 b233 b283 b409 b571", 3),
    }
    return [
        timed(library, operation, size, time * (8 if size == "4096" else 1), l1=l1, group=group)
        for group, (operations, sizes, count) in groups.items()
        for library, time in list(times.items())[:count]
        for operation in operations.split()
        for size in sizes.split()
        for l1 in (256, KB, 32 * KB)
    ]


def beside_the_paper(rows):
    """The table's rows, and the headline for each group."""
    comparison = libraries.compare(rows)
    (table,) = (t for t in libraries.rank_tables(comparison) if t.name.endswith("beside-paper"))
    return table.rows, [f.headline for f in findings(comparison) if "paper's on" in f.headline]


def test_our_ranks_beside_the_papers_use_its_libraries_and_sizes():
    rows, headlines = beside_the_paper(
        [
            r._replace(cycles=1) if r.workload == "openssl.mul.4096" else r
            for r in whole_experiment()
        ]
    )
    assert ["Integers", "multiply", "openssl", pytest.approx(6), 2.75, 2.80, 2.16] in rows
    assert ["Integers", "GCD", "cryptopp", pytest.approx(15), 464.90, 65.96, 184.68] in rows
    assert ["Prime curves", "overall", "miracl", pytest.approx(1), 1.53, None, 1.97] in rows
    assert ["Binary curves", "overall", "cryptopp", pytest.approx(5), 4.46, 9.10, 16.87] in rows
    assert {row[2] for row in rows} == {"cln", "cryptopp", "gmp", "miracl", "ntl", "openssl"}
    # MIRACL leads OpenSSL on integers under Linux alone, and on prime curves nowhere.
    assert [line.rpartition(" on ")[2] for line in headlines] == [
        "1 of 3 platforms.",
        "0 of 2 platforms.",
        "3 of 3 platforms.",
    ]


def test_a_pair_is_named_if_no_platform_of_the_paper_has_it_in_our_order():
    *_, integers, prime, binary = findings(libraries.compare(whole_experiment()))
    assert "Unlike on any of its platforms, miracl leads openssl. " in prime.detail
    assert "Unlike" not in integers.detail + binary.detail


def test_a_library_that_lacks_one_of_the_papers_cases_leaves_the_rest_beside_it():
    rows, headlines = beside_the_paper(
        [
            r
            for r in whole_experiment()
            if r.workload not in ("gmp.gcd.768", "miracl.point-add.b163")
        ]
    )
    assert ["Integers", "overall", "ntl", pytest.approx(1), 1.12, 1.10, 1.09] in rows
    assert "gmp" not in {row[2] for row in rows}
    assert "order of cln, cryptopp, miracl, ntl and openssl is" in headlines[0]
    assert len(headlines) == 2


def test_a_users_copy_of_one_of_the_papers_libraries_is_set_beside_it():
    lidia = [
        timed("lidia", row.tag("operation"), row.tag("size"), 5)
        for row in whole_experiment()
        if row.tag("library") == "gmp" and row.icache_bytes == 32 * KB
    ]
    rows, _ = beside_the_paper(whole_experiment() + lidia)
    assert ["Integers", "overall", "lidia", pytest.approx(2.5), 1.21, 1.15, 1.16] in rows


@pytest.mark.parametrize("rows", [whole_experiment(), two_libraries() + two_libraries(KB)])
def test_figures_are_legible(rows):
    plots = [exhibit for exhibit in made(rows).values() if isinstance(exhibit, Plot)]
    assert [legibility.faults(plot) for plot in plots] == [[], [], []]


def test_the_command_ranks_at_the_size_asked_for(tmp_path):
    write_database(tmp_path / "runs.db", two_libraries() + two_libraries(KB, a_mul=8))

    def run(*options):
        command = [sys.executable, "-m", "pkbench", "rank", "--db", "runs.db", *options]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)

    done = run("--l1", "1kb", "--out", "ranks")
    assert done.returncode == 0
    assert "Library ranks with L1 caches of 1 KB" in done.stdout
    with (tmp_path / "ranks" / "library-ranks.csv").open() as file:
        overall = list(csv.DictReader(file))[-1]
    assert (float(overall["a"]), float(overall["b"])) == pytest.approx((2, 1))
    assert (tmp_path / "ranks" / "library-ranks-by-operation.pdf").exists()

    refused = run("-w", "a.*")
    assert refused.returncode == 2
    assert "two libraries" in refused.stderr
