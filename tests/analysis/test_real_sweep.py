import csv
import sqlite3
from contextlib import closing


def test_figure_5_of_a_real_sweep_holds_what_sql_reads(pkbench, tmp_path):
    database = tmp_path / "a.db"
    assert pkbench("sweep", "-w", "rsae.1024", "-j", "1", "--db", database)[0] == 0
    assert pkbench("figures", "--db", database, "--only", "fig5", "--format", "csv")[0] == 0
    with (tmp_path / "figures" / "fig5-misses.csv").open() as file:
        keys = ("l1_bytes", "icache_mpki", "dcache_mpki")
        drawn = [tuple(float(row[key]) for key in keys) for row in csv.DictReader(file)]
    with closing(sqlite3.connect(database)) as connection:
        stored = connection.execute(
            "SELECT icache_bytes, 1000.0 * icache_misses / instructions,"
            " 1000.0 * dcache_misses / instructions FROM results WHERE mem_latency = 24 ORDER BY 1"
        ).fetchall()
    assert len(drawn) == 8
    assert drawn == stored
