"""Every Python name that docs/figures.md has given for a figure of one's own."""

from support.results import result, write_database

from pkbench_analysis import legibility, registry, slices
from pkbench_analysis.finding import Finding
from pkbench_analysis.plot import Plot
from pkbench_analysis.render.style import new_figure
from pkbench_analysis.table import Column, Table


def own_study(rows):
    found = slices.one_slice(rows)
    numbers = [(row.workload, row.cycles) for row in found.rows]
    figure = new_figure(3.33, 2)
    figure.subplots().bar(*zip(*numbers, strict=True))
    yield Plot("own", "Own", figure, ["workload", "cycles"], numbers, found.notes, found.left_out)
    columns = [Column("workload", "Workload"), Column("cycles", "Cycles", ",")]
    yield Table("own-table", "Own table", columns, numbers, found.notes, found.left_out)
    yield Finding("Own finding.")


def test_one_line_in_the_registry_puts_a_study_everywhere(pkbench, tmp_path, monkeypatch):
    rows = [result(), result(build="paper", instructions=5000)]
    assert legibility.faults(next(own_study(rows))) == []
    for name in list(registry.MAKERS):
        monkeypatch.delitem(registry.MAKERS, name)
    monkeypatch.setitem(registry.MAKERS, "mine", own_study)
    database = write_database(tmp_path / "a.db", rows)
    status, output, _ = pkbench("figures", "--db", database, "--format", "csv", "--report")
    assert status == 0 and "uses build=O2, not paper" in output
    for name in ("own", "own-table"):
        assert f"dh.1024,{rows[0].cycles}," in (tmp_path / "figures" / f"{name}.csv").read_text()
    page = (tmp_path / "report.html").read_text()
    assert all(words in page for words in ('<figure id="own">', "Own table", "Own finding."))
