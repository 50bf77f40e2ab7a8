"""A user's original in its stand-in's place."""

import pytest
from support.paper_results import paper_rows
from support.results import SIZES, result

from pkbench_analysis.registry import MAKERS
from pkbench_analysis.render.table import Table
from pkbench_analysis.rows.caveats import PGP, STAND_IN

FEW = [row for row in paper_rows() if row.workload in ("dh.1024", "rj.enc", "sha")]


def original(name="rijndael.1", replaces="rj.enc", build="prebuilt", **columns):
    columns = {"suite": "mine", "instructions": 7_000_000, "replaces": replaces} | columns
    return [
        result(name, l1=size, latency=latency, build=build, dcache_misses=7, **columns)
        for size in SIZES
        for latency in (24, 96)
    ]


def made(maker, rows, prefix=""):
    return next(
        e for e in MAKERS[maker](rows) if getattr(e, "name", "?").startswith(prefix or maker)
    )


@pytest.mark.parametrize("maker", ["fig3", "fig4", "fig6"])
def test_figures_have_the_original_in_place_of_the_stand_in(maker):
    plot = made(maker, [*FEW, *original()])
    names = list(dict.fromkeys(row[0] for row in plot.rows))
    assert names == ["dh.1024", "rj.enc (original)", "sha"]
    assert "place: rijndael.1 for rj.enc." in " ".join(plot.notes)
    assert STAND_IN in plot.notes


def test_table_8_has_the_originals_counts_and_no_stand_in_caveat_once_all_are_replaced():
    rows = [*FEW, *original(), *original("sha.1", "sha", instructions=5_000_000)]
    table = made("table7", rows, "table8")
    assert {row[0]: row[8] for row in table.rows} == {
        "rj.enc (original)": 7_000_000,
        "sha (original)": 5_000_000,
    }
    assert table.title == "Statistics of MiBench" and STAND_IN not in table.notes


@pytest.mark.parametrize(("build", "places"), [("prebuilt", (5, 8)), ("O2", (8,))])
def test_claims_are_judged_on_the_original_in_the_builds_that_it_has(build, places):
    def claim_20(rows):
        table = next(each for each in MAKERS["claims"](rows) if isinstance(each, Table))
        return table.rows[19], " ".join(table.notes)

    before, _ = claim_20(paper_rows())
    after, notes = claim_20([*paper_rows(), *original(build=build)])
    assert tuple(place for place in (5, 8) if before[place] != after[place]) == places
    assert after[8] == 0 and "original is used for rj.enc" in notes
    assert "Built with gcc 12.2." in notes
    assert ("In build O2" in notes) == (build == "O2")


def test_an_original_swept_on_another_machine_leaves_the_stand_in_where_it_is():
    plot = made("fig6", [*FEW, *original(machine={"l1.ways": 2})])
    assert [row[0] for row in plot.rows] == ["dh.1024", "rj.enc", "sha"]
    assert "rijndael.1" in " ".join(plot.left_out)


def test_of_two_originals_the_newer_takes_the_place():
    plot = made("fig6", [*FEW, *original("large", run_id=2), *original("small", run_id=1)])
    assert {row[0] for row in plot.rows} == {"dh.1024", "rj.enc (original)", "sha", "small"}
    assert "large for rj.enc" in " ".join(plot.notes) and "small" in " ".join(plot.left_out)


def test_rows_of_the_old_pgp_stand_ins_give_its_claim_no_data():
    old = [
        row._replace(workload=f"{row.workload} (old)", family="pgp (old)")
        if row.family == "pgp"
        else row
        for row in paper_rows()
    ]
    assert made("claims", paper_rows()).rows[20][-1] != "no data"
    assert made("claims", old).rows[20][-1] == "no data"
    table = made("table7", old, "table8")
    assert [row[0] for row in table.rows][-2:] == ["pgp.dec (old)", "pgp.enc (old)"]
    assert PGP not in table.notes
