"""Rows left in the database give what the same rows give as a list."""

import random
import sqlite3
from contextlib import closing

import pytest
from support.results import result, write_database

from pkbench_analysis.errors import Unsupported
from pkbench_analysis.rows.order import in_order, pages
from pkbench_analysis.rows.result import DERIVED, SIZE_KEYS, Result, machine_values
from pkbench_analysis.rows.slices import one_slice, value_order
from pkbench_analysis.rows.stored import StoredRows
from pkbench_analysis.rows.views import at_small_caches

EXTRAS = ({}, {}, {"l1.ways": "full"}, {"l2.bytes": "64KB"}, {"dcache.ways": 2})


def random_rows(seed, count):
    pick = random.Random(seed).choice
    return [
        result(
            pick("abc"),
            l1=pick((1024, 4096)),
            dcache=pick((None, 2048)),
            latency=pick((24, 96)),
            machine=pick(EXTRAS),
            build=pick(("O2", "Os", "prebuilt")),
            seed=pick((1, 2)),
            backend=pick(("fast", "fast", "gem5")),
            backend_version=str(number // 500),
            instructions=pick((1_000_000, 3_000_000)),
        )
        for number in range(count)
    ]


@pytest.fixture(scope="module")
def database(tmp_path_factory):
    return write_database(tmp_path_factory.mktemp("stored") / "a.db", random_rows(0, 1100))


@pytest.mark.parametrize("view", ["results", "all_results"])
def test_the_rows_are_those_of_the_view(database, view):
    with closing(sqlite3.connect(database)) as connection:
        query = f"SELECT {', '.join(Result._fields)} FROM {view} ORDER BY run_id"
        expected = connection.execute(query).fetchall()
    rows = StoredRows.of(database, superseded=view == "all_results")
    assert len(rows) == len(expected) and list(rows) == expected


def test_every_key_has_the_value_that_the_row_gives(database):
    rows = StoredRows.of(database, ["a"]).of_programs(lambda r: (r.seed, r.build) == (1, "O2"))
    for key in (*Result._fields, *DERIVED, "l1.ways", "icache.ways", "l2.bytes", "tags.curve"):
        wanted = rows[len(rows) // 2].value(key)
        kept = rows.where(key, lambda value, wanted=wanted: value == wanted)
        assert list(kept) == [row for row in rows if row.value(key) == wanted], key
        assert set(kept.samples) <= set(kept)
        assert machine_values(kept) == machine_values(list(kept))


@pytest.mark.parametrize("limit", [None, 30])
@pytest.mark.parametrize("descending", [False, True])
@pytest.mark.parametrize("sort", [None, "cpi", "stall_tlb", "l1.ways", "build"])
def test_pages_follow_the_order_of_a_list(database, sort, descending, limit):
    rows = StoredRows.of(database, ["a", "b"], superseded=True)
    expected = in_order(list(rows))
    if sort:
        expected.sort(key=lambda row: value_order(row.value(sort)), reverse=descending)
        expected.sort(key=lambda row: row.value(sort) is None)
    found = pages(rows, 300, sort=sort, descending=descending, limit=limit)
    assert [row for page in found for row in page] == expected[:limit]


@pytest.mark.parametrize("seed", range(12))
def test_a_figure_gets_the_same_slice(tmp_path, seed):
    stored = StoredRows.of(write_database(tmp_path / "a.db", random_rows(seed, 12 * (seed + 1))))

    def chosen(rows, vary):
        try:
            found = one_slice(rows, vary, usable=lambda found: len(found.rows) > 1)
        except Unsupported:
            return None
        return set(found.rows), found.notes

    for vary in ((), SIZE_KEYS, ["build"], ["l2.bytes"], ["l1.ways", "mem_latency"]):
        assert chosen(stored, vary) == chosen(list(stored), vary)


def test_a_page_and_a_figure_read_few_of_the_rows(many_experiments, monkeypatch):
    rows, read = StoredRows.of(many_experiments), []
    reader = rows.runs.read
    monkeypatch.setattr(rows.runs, "read", lambda ids: read.extend(ids) or reader(ids))
    assert len(next(pages(rows, 10))) == 10
    _, small = at_small_caches(rows)
    assert len(read) < len(rows) / 3
    assert set(small.rows) == set(at_small_caches(list(rows))[1].rows)
