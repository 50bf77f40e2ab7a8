"""api.results and api.figure."""

import pandas
import pytest
from matplotlib.figure import Figure
from support.command import pkbench
from support.results import SIZES, result, write_database

from pkbench import api
from pkbench.api.frames import rows_in
from pkbench_analysis.rows.database import read_results

ROWS = [
    *(result(name, l1=size) for name in ("a", "b") for size in SIZES),
    result("a", backend="gem5"),
    result("c", machine={"l2.bytes": "64KB", "l1.ways": "full"}),
]


@pytest.fixture(scope="module")
def database(tmp_path_factory):
    return write_database(tmp_path_factory.mktemp("api") / "a.db", ROWS)


@pytest.mark.parametrize(
    ("keywords", "count"),
    [
        ({}, 18),
        ({"workloads": ["a", "c"], "backend": "fast"}, 9),
        ({"l1": ["1KB", 4096], "workloads": "b"}, 2),
        ({"l2_bytes": "64KB"}, 1),
        ({"l1.ways": "full"}, 1),
        ({"stall_tlb": None}, 1),
        ({"where": "icache>=16KB"}, 4),
    ],
)
def test_keywords_choose_rows(database, keywords, count):
    assert len(api.results(str(database), **keywords)) == count


def test_counts_stay_whole_and_what_was_not_measured_is_missing(database):
    rows = api.results(database, "a", l1="1KB").set_index("backend")
    assert (rows.cycles.dtype, rows.stall_tlb.dtype) == ("int64", "Int64")
    assert rows.stall_tlb["fast"] == 300 and rows.stall_tlb["gem5"] is pandas.NA
    assert rows.slowdown_percent["fast"] == result().slowdown_percent


def test_a_frame_and_an_export_give_back_the_stored_rows(database, tmp_path):
    assert set(rows_in(api.results(database))) == set(read_results(database))
    pkbench("export", "--db", database, "--out", tmp_path / "a.parquet")
    exported = rows_in(pandas.read_parquet(tmp_path / "a.parquet"))
    assert {row._replace(notes=None) for row in exported} == set(read_results(database))


def test_notes_and_mixed_versions_are_raised_and_kept(tmp_path):
    rows = [result(source_sha256="a", notes="no input"), result(source_sha256="b", seed=2)]
    with pytest.warns(api.PkbenchWarning) as raised:
        frame = api.results(write_database(tmp_path / "a.db", rows))
    assert [each.filename for each in raised] == [__file__] * 2
    assert "no input" in frame.caveats[0] and frame.caveats.str.contains("two versions").all()


def test_a_figure_draws_the_rows_as_the_caller_left_them(database, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = api.results(database, ["a", "b"])
    rows = rows[rows.icache_bytes <= 2048].replace({"workload": {"b": "mine"}})
    figure = api.figure("fig5", rows, notes=False)
    assert isinstance(figure, Figure) and "built-in engine" in figure.caption
    assert [list(line.get_ydata()) for line in figure.axes[0].lines] == [[256, 128, 64, 32]] * 2
    assert not list(tmp_path.iterdir())
    figure.savefig("a.svg")
    assert ">mine<" in (tmp_path / "a.svg").read_text()


def test_a_figure_warns_of_the_rows_that_it_leaves_out(database):
    with pytest.warns(api.PkbenchWarning, match="fig6 uses backend=fast, not gem5"):
        api.figure("fig6", api.results(database, "a"))


def test_a_comparison_has_ratios_and_figures(database):
    found = api.compare(
        api.results(database, ["a", "b"], l1=[1024, 2048], backend="fast"), {"l1": "1KB"}
    )
    ratio = result(l1=2048).cycles / result().cycles
    assert list(found.ratios.workload) == ["a", "b", "geomean"]
    assert list(found.ratios.ratio) == pytest.approx([ratio] * 3)
    assert sorted(set(found.values.cycles)) == [result(l1=2048).cycles, result().cycles]
    assert "relative to the baseline" in found.figure().caption
    assert found.figure("compare-stalls").caption != found.figure().caption


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda db: api.results(db.parent / "none.db"), "no database"),
        (lambda db: api.results(db, latncy=24), "did you mean"),
        (lambda db: api.results(db, l1="3KB"), "they have 256 B"),
        (lambda db: api.compare(api.results(db, "c"), "l2.bytes=64KB"), "compare needs"),
        (lambda db: api.figure("fig5", db), "must be a DataFrame"),
        (lambda db: api.figure("fig5", api.results(db)[["workload"]]), "keep the columns"),
        (lambda db: api.figure("fig5", api.results(db).assign(workload="x")), "two runs of x"),
        (lambda db: api.figure("fig5", api.results(db).head(0)), "no rows"),
        (lambda db: api.figure("fig5", api.results(db, "c")), "two or more sizes"),
        (lambda db: api.figure("fig6", api.results(db), style="none.mplstyle"), "none.mplstyle"),
    ],
)
def test_every_error_is_ours(database, call, message):
    with pytest.raises(api.PkbenchError, match=message):
        call(database)
