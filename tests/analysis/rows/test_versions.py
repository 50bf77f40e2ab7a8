"""Rows of two versions of one program, and a run's notes, wherever their numbers go."""

import csv
import io
from pathlib import Path

import pytest
from support.results import result, write_database

from pkbench_analysis.rows.caveats import caveats
from pkbench_analysis.rows.database import read_results
from pkbench_analysis.rows.versions import changed_workloads

RELEASED = Path(__file__).parents[2] / "store" / "format-1-edited.db"
OS = {"build": "Os", "elf_sha256": "another"}


def at_seeds(*values, key="inputs", **columns):
    return [{"seed": seed, key: value, **columns} for seed, value in enumerate(values, 1)]


def files(*digests, **columns):
    return at_seeds(*(f'{{"in": "{digest}"}}' for digest in digests), **columns)


@pytest.mark.parametrize(
    "rows",
    [
        [{"source_sha256": "a"}, {"source_sha256": "b", **OS}],
        [{"source_sha256": "a"}, {"source_sha256": "b", "seed": 2}],
        [{"argv": '["a"]'}, {"argv": '["b"]', **OS}],
        [{"env": '{"A": "1"}'}, OS],
        [{"inputs": '{"in": "a"}', "source_sha256": "a"}, {"inputs": '{"in": "b"}', **OS}],
    ],
)
def test_two_versions_are_told_apart(rows):
    assert changed_workloads([result("k", **row) for row in rows]) == ["k"]


@pytest.mark.parametrize(
    "rows",
    [
        [{"source_sha256": "a"}, {"source_sha256": "a", "cflags": "-Os", **OS}],
        [{"source_sha256": "a"}, OS],
        at_seeds('["1024", "1"]', '["1024", "2"]', key="argv"),
        files("a", "b", "c"),
    ],
)
def test_builds_and_seeds_are_not_versions(rows):
    assert changed_workloads([result("k", **row) for row in rows]) == []


@pytest.mark.parametrize(
    ("workload", "warning"),
    [
        ("edited", "The Os build was swept before the binary of O2 changed"),
        ("reread", "two versions of one program"),
        ("both", ""),
        ("steady", ""),
    ],
)
def test_edits_are_found_in_a_database_of_the_first_release(workload, warning):
    """The source of `edited` and `both` changed, and `reread` got another input at one seed.

    Only `both` was then swept again in each build.
    """
    said = " ".join(caveats([row for row in read_results(RELEASED) if row.workload == workload]))
    assert warning in said and bool(said) == bool(warning)


@pytest.fixture(scope="module")
def database(tmp_path_factory):
    rows = [
        result("k", source_sha256="new"),
        result("k", source_sha256="new", l1=2048, notes="could not open in.bin"),
        result("k", source_sha256="new", l1=4096),
        result("k", source_sha256="old", l1=2048, **OS),
        result("other"),
    ]
    return write_database(tmp_path_factory.mktemp("versions") / "a.db", rows)


@pytest.mark.parametrize(
    ("words", "name"),
    [
        (["show", "--limit", "1", "--out", "a.txt"], "a.txt"),
        (["show", "--out", "a.md"], "a.md"),
        (["export", "--columns", "cycles", "--out", "a.json"], "a.json"),
        (["report", "--out", "a.html"], "a.html"),
    ],
)
def test_every_output_has_the_warning_and_the_notes(
    pkbench, database, tmp_path, monkeypatch, words, name
):
    monkeypatch.chdir(tmp_path)
    status, _, errors = pkbench(*words, "--db", database)
    text = " ".join(Path(name).read_text().split())
    assert status == 0 and "warning: Rows of k come from different" in errors
    assert "two versions of one program" in text and "could not open in.bin" in text


def test_an_export_marks_only_the_rows_concerned(pkbench, database):
    rows = list(csv.DictReader(io.StringIO(pkbench("export", "--db", database)[1])))
    assert [("versions" in row["notes"], "in.bin" in row["notes"]) for row in rows] == [
        *[(True, False), (True, True), (True, False), (True, False), (False, False)]
    ]


def test_a_figure_with_too_many_notes_says_where_the_rest_are():
    rows = [result(f"w{n:02}", notes=f"note {n}") for n in range(11)]
    assert caveats(rows)[-1] == "`pkbench show` gives 3 more notes, on w08, w09 and w10."
    assert len(caveats(rows, most_notes=None)) == 11
