"""api.advise, api.rank, api.validate and api.report, on rows whose answers are known by hand."""

import pandas
import pytest
from support.command import pkbench
from support.results import result, write_database

from pkbench import api

NO_STALLS = {"stall_icache": 0, "stall_dcache": 0, "stall_tlb": 0, "stall_branch": 0}


def timed(name, **columns):
    """It takes 1,000 cycles, and its stalls."""
    return result(name, **NO_STALLS | {"instructions": 1000, "stall_core": 0} | columns)


@pytest.fixture
def sizes(tmp_path):
    """Caches of 1, 2 and 4 KB lose 20%, 4% and 1% to ideal memory."""
    stalls = {1024: 100, 2048: 20, 4096: 5}
    rows = [timed("a", l1=l1, stall_icache=n, stall_dcache=n) for l1, n in stalls.items()]
    return write_database(tmp_path / "a.db", rows)


@pytest.mark.parametrize(
    ("within", "size"), [(25, 1024), (4.1, 2048), ("1.5%", 4096), ("0.5%", None)]
)
def test_advice_is_the_smallest_pair_within_the_margin(sizes, within, size):
    advice = api.advise(api.results(sizes), within)
    assert (advice.icache_bytes, advice.dcache_bytes) == (size, size)
    assert advice.text.startswith("No swept caches") == (size is None)


def test_advice_saves_what_the_command_writes(sizes, tmp_path):
    advice = api.advise(api.results(sizes))
    advice.save(tmp_path / "ours")
    assert pkbench("advise", "--db", sizes, "--out", tmp_path / "theirs").status == 0
    ours, theirs = (
        {file.name: file.read_bytes() for file in (tmp_path / folder).iterdir()}
        for folder in ("ours", "theirs")
    )
    assert ours == theirs
    front = pandas.read_csv(tmp_path / "theirs" / "advice-pareto-front.csv")
    assert list(advice.tables["advice-pareto-front"].total_bytes) == list(front.total_bytes)
    assert advice.notes[-1] in advice.figure(notes=False).caption
    with pytest.raises(api.PkbenchError, match="advice-pareto"):
        advice.figure("pareto")


def test_a_rank_is_the_time_over_the_fastest(tmp_path):
    tags = {"group": "integer", "operation": "mul", "size": "1024"}
    rows = [
        timed(f"{name}.mul", region="kernel", tags=tags | {"library": name}, stall_core=stalls)
        for name, stalls in (("a", 0), ("b", 2000))
    ]
    ranking = api.rank(api.results(write_database(tmp_path / "a.db", rows)))
    assert list(ranking.ranks.iloc[-1][["a", "b"]]) == pytest.approx([1, 3])
    assert ranking.figure().axes


@pytest.mark.parametrize(("extra_cycles", "passed"), [(0, True), (500, False)])
def test_a_validation_says_whether_the_targets_are_met(tmp_path, extra_cycles, passed):
    rows = [timed("a", stall_core=extra_cycles), timed("a", backend="gem5")]
    found = api.validate(write_database(tmp_path / "a.db", rows))
    summary = found.tables["gem5-agreement-summary"].set_index("quantity")
    assert found.passed is passed
    assert summary.worst_error["Cycles (%)"] == pytest.approx(extra_cycles / 10)


def test_a_report_holds_the_chosen_rows(tmp_path):
    db = write_database(tmp_path / "a.db", [timed("wanted"), timed("spurned")])
    page = api.report(db, workloads="wanted")
    assert page == tmp_path / "report.html"
    assert "wanted" in page.read_text() and "spurned" not in page.read_text()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda db: api.advise(api.results(db), 0.05), "ambiguous"),
        (lambda db: api.advise(api.results(db, l1=1024)), "advise needs"),
        (lambda db: api.rank(api.results(db)), "ranking needs"),
        (lambda db: api.validate(db), "nothing to compare"),
        (lambda db: api.report(db, out=db.parent), "is a folder"),
        (lambda db: api.report(api.results(db)), "db cannot be a DataFrame"),
    ],
)
def test_every_error_is_ours(sizes, call, message):
    with pytest.raises(api.PkbenchError, match=message):
        call(sizes)
