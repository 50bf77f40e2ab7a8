"""`python -m support.database_fixture DATABASE NAME`, in tests/, stores a database as a fixture."""

import csv
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

if __name__ == "__main__":
    source, name = sys.argv[1:]
    fixture = Path(__file__).parents[1] / "store" / f"{name}.db"
    fixture.unlink(missing_ok=True)
    with closing(sqlite3.connect(source)) as database:
        # Small pages keep the file small.
        database.execute("PRAGMA page_size = 512")
        database.execute("VACUUM INTO ?", [str(fixture)])
        rows = database.execute("SELECT * FROM results ORDER BY run_id")
        with fixture.with_suffix(".csv").open("w", newline="") as file:
            writer = csv.writer(file, lineterminator="\n")
            writer.writerows([[column[0] for column in rows.description], *rows])
