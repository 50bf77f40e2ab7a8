"""`pkbench report` on failed runs, on each backend and kind of core, and on many rows."""

import sqlite3
from contextlib import closing
from itertools import product

import pytest
from support.results import SIZES, result, write_database

from pkbench.machine import load_machine
from pkbench.paths import CONFIGS
from pkbench.store.records import machine_columns
from pkbench_analysis.report.page import report_html
from pkbench_analysis.rows.selection import load

REASON = "<b>ran out of time</b>"
# Each machine's cycles for 1,000,000 instructions.
CYCLES = {"cortex-m4": 1_500_000, "cv32e40p": 1_200_000, "ibex": 2_000_000, "vexriscv": 1_600_000}
RTL_CYCLES = 2_500_000
STALLS = ("stall_icache", "stall_dcache", "stall_tlb", "stall_branch", "stall_core")


def on(machine, cycles, **columns):
    stalls = dict.fromkeys(STALLS, 0) | {"stall_core": cycles - 10**6}
    row = result(**stalls, **columns)
    if row.backend == "rtl":
        row = row._replace(**dict.fromkeys(STALLS), stall_unsplit=cycles - 10**6)
    return row._replace(**machine_columns(load_machine(CONFIGS / "machines" / f"{machine}.toml")))


def rtl():
    return on("ibex", RTL_CYCLES, backend="rtl")


def drawn(page):
    return page.evaluate("document.getElementById('explore-chart').data.map((trace) => trace.y)")


def test_one_report_of_every_core_and_backend_with_a_failed_run(pkbench, tmp_path, visit):
    rows = [result(), result(backend="gem5"), rtl(), *(on(*each) for each in CYCLES.items())]
    database = write_database(tmp_path / "a.db", rows)
    with closing(sqlite3.connect(database)) as connection, connection:
        connection.execute(
            "INSERT INTO failures (workload, build, region, seed, backend, backend_version, "
            "machine_ids, reason) VALUES ('slow', 'O2', 'whole', 1, 'fast', '1', '[\"a\"]', ?)",
            [REASON],
        )
    assert pkbench("report", "--db", database)[0] == 0
    page = visit(tmp_path / "report.html")
    assert "no results for 1 failed run, of slow" in page.inner_text("#findings")
    assert REASON in page.inner_text("#table-failed")
    assert page.locator("#results-table tbody tr").count() == len(rows)
    methods = page.inner_text("#methods-text")
    assert "On the 1 point that we also ran on gem5" in methods and "Cortex-M chips" in methods
    assert "cores' RTL, the engine's mean (worst) absolute error is 20% (20%) in cycles" in methods

    page.select_option("#explore-axis", "design")
    page.select_option("#explore-metric", "speedup")
    names = page.locator("#explore-chart .xtick").all_text_contents()
    assert names == ["xscale", *CYCLES]
    assert drawn(page) == [[1, *(rows[0].cycles / each for each in CYCLES.values())]]
    page.select_option("#explore-metric", "area_mm2")
    assert "area is not known" in page.inner_text("#explore-missing")

    page.select_option("#explore-axis", "backend")
    page.select_option("#explore-metric", "cycles")
    page.locator("#explore-conditions select").first.select_option("ibex")
    assert drawn(page) == [[CYCLES["ibex"], RTL_CYCLES]]


@pytest.mark.parametrize("backend", ["rtl", "gem5"])
def test_rows_of_a_reference_alone_claim_nothing_of_the_engine(pkbench, tmp_path, backend):
    database = write_database(
        tmp_path / "a.db", [rtl() if backend == "rtl" else result(backend=backend)]
    )
    assert pkbench("report", "--db", database)[0] == 0
    methods = (
        (tmp_path / "report.html").read_text().partition('"methods-text">')[2].partition("<")[0]
    )
    assert backend in methods.lower() and "engine" not in methods


def test_no_ratio_is_offered_across_two_versions_of_the_engine(tmp_path, visit):
    rows = [
        result(l1=size, latency=latency, backend_version="2" if latency == 96 else "1")
        for size, latency in product((1024, 2048), (24, 48, 96))
    ]
    database = write_database(tmp_path / "a.db", rows)
    (tmp_path / "report.html").write_text(report_html(load(database), database, {}))
    offered = visit(tmp_path / "report.html").locator(
        "#explore-baseline option", has_text="latency"
    )
    assert [text.split()[-1] for text in offered.all_text_contents()] == ["24", "48"]


def test_a_hundred_thousand_rows(tmp_path, visit):
    machines = [result(l1=size, latency=8 * n) for size, n in product(SIZES, range(1, 26))]
    rows = [
        row._replace(run_id=number, workload=f"w{name}", cycles=row.cycles + name)
        for number, (name, row) in enumerate(product(range(500), machines))
    ]
    path = tmp_path / "report.html"
    path.write_text(report_html(rows, write_database(tmp_path / "a.db", machines[:1]), {}))
    page = visit(path)
    assert page.inner_text("#count") == "500 shown of 100000 matching"
    page.fill("#filter", "w49? 1KB 200")
    assert page.inner_text("#count") == "10 shown of 10 matching"
    page.fill("#explore-pattern", "w499")
    page.select_option("#explore-metric", "cycles")
    assert drawn(page) == [[result(l1=size).cycles + 499 for size in SIZES]]
