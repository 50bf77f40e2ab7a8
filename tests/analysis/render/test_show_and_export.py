import csv
import io
import json
import re
import sqlite3
from contextlib import closing

import pyarrow.parquet
import pytest
from support.results import result, write_database


@pytest.fixture
def database(tmp_path):
    rows = [
        result("=1+1", suite="own"),
        result('[red]a,"b"', suite="own", instructions=3_000_000, tags={"k": "v"}),
        result("pgp.enc", suite="mibench-like", family="pgp", build="paper", backend="gem5"),
    ]
    return write_database(tmp_path / "a.db", rows)


def test_json_equals_the_view(pkbench, many_experiments):
    exported = json.loads(pkbench("export", "--db", many_experiments, "--format", "json")[1])
    with closing(sqlite3.connect(many_experiments)) as connection:
        connection.row_factory = sqlite3.Row
        stored = [dict(row) for row in connection.execute("SELECT * FROM results ORDER BY run_id")]
    for row in stored:
        for key in ("tags", "libraries", "inputs", "argv", "machine_json"):
            row[key] = json.loads(row[key])
    for row in (*exported, *stored):
        del row["notes"]
    assert sorted(exported, key=lambda row: row["run_id"]) == stored


def test_csv_keeps_text_as_text_and_null_as_empty(pkbench, database, tmp_path):
    assert pkbench("export", "--db", database, "--out", tmp_path / "new" / "a.CSV")[0] == 0
    with (tmp_path / "new" / "a.CSV").open(newline="") as file:
        rows = {row["workload"]: row for row in csv.DictReader(file)}
    assert set(rows) == {"'=1+1", '[red]a,"b"', "pgp.enc"}
    assert float(rows["'=1+1"]["cpi"]) == result().cpi
    assert json.loads(rows['[red]a,"b"']["tags"]) == {"k": "v"}
    assert (rows["pgp.enc"]["stall_tlb"], rows["pgp.enc"]["writebacks"]) == ("", "0")
    assert all(w in rows["pgp.enc"]["notes"] for w in ("inference", "stand-in", "misses less"))


def test_export_takes_columns_and_machine_keys(pkbench, database):
    output = pkbench("export", "--db", database, "-w", "=1+1", "--columns", "seed, L1.Ways")[1]
    assert list(csv.reader(io.StringIO(output))) == [["seed", "l1.ways", "notes"], ["1", "32", ""]]


@pytest.mark.parametrize("flags", [["export", "--format", "csv"], ["show"], ["report"]])
def test_the_database_is_never_overwritten(pkbench, database, flags):
    before = database.read_bytes()
    status, _, errors = pkbench(*flags, "--db", database, "--out", database)
    assert (status, "is a database" in errors, database.read_bytes()) == (2, True, before)


def test_an_unknown_format_is_refused(pkbench, database, tmp_path):
    status, _, errors = pkbench("export", "--db", database, "--out", tmp_path / "a.xlsx")
    assert status == 2 and "--format csv, json or parquet" in errors
    assert not (tmp_path / "a.xlsx").exists()


def test_show_prints_names_literally_with_what_tells_rows_apart(pkbench, database):
    output = pkbench("show", "--db", database, "--columns", "stall_tlb")[1]
    lines = [line.split() for line in output.splitlines()]
    assert ["Workload", "Backend", "Build", "stall_tlb"] in lines
    assert ['[red]a,"b"', "fast", "O2", "300"] in lines
    assert ["pgp.enc", "gem5", "paper", "–"] in lines
    assert "inference" in output and "stand-in" in output


def test_show_sorts_and_limits(pkbench, database):
    output = pkbench("show", "--db", database, "--sort", "-instructions", "--limit", 1)[1]
    assert "first 1 of 3 results" in output and "3,000,000" in output and "=1+1" not in output


def test_a_long_table_is_the_same_in_pages(pkbench, database, monkeypatch):
    whole = pkbench("show", "--db", database)[1]
    monkeypatch.setattr("pkbench.cli.show._ROWS_PER_PAGE", 1)
    paged = pkbench("show", "--db", database)[1]
    assert re.sub("-+", "-", paged).split() == re.sub("-+", "-", whole).split()


def test_parquet_has_the_rows_of_json_with_types_of_its_own(
    pkbench, many_experiments, tmp_path, monkeypatch
):
    monkeypatch.setattr("pkbench_analysis.render.arrow._ROWS_PER_GROUP", 1000)
    keys = "run_id,workload,cpi,l2_misses,l1.ways,tlb.entries,slowdown_percent"
    words = ("export", "--db", many_experiments, "--columns", keys)
    assert pkbench(*words, "--out", tmp_path / "a.parquet")[0] == 0
    file = pyarrow.parquet.ParquetFile(tmp_path / "a.parquet")
    expected = json.loads(pkbench(*words, "--format", "json")[1])
    assert file.read().to_pylist() == [row | {"l1.ways": str(row["l1.ways"])} for row in expected]
    assert file.num_row_groups > 1
    assert list(map(str, file.schema_arrow.types)) == [
        *("int64", "string", "double", "int64", "string", "int64", "double", "string")
    ]


@pytest.mark.parametrize("command", ["show", "export"])
def test_energy_comes_with_the_table_that_priced_it(pkbench, database, command):
    words = (command, "--db", database, "--columns", "energy", "--energy", "90nm-lstp")
    status, output, _ = pkbench(*words)
    assert status == 0 and "energy_uj" in output and "Costs:" in output
