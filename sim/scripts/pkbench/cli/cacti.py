"""`pkbench cacti`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from pkbench.cacti import table
from pkbench.cacti.asking import Process
from pkbench_analysis.energy.technology import USUAL, shipped, shipped_names
from pkbench_analysis.output import write_file
from pkbench_analysis.rows.selection import load
from pkbench_analysis.rows.wording import counted


def command(
    out: Annotated[Path, typer.Option(metavar="FILE", help="The table, a TOML file.")],
    technology: Annotated[
        str, typer.Option(metavar="NAME", help="22nm to 90nm, then -lstp, -lop or -hp.")
    ] = USUAL,
    db: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Price this database's machines, not the usual shapes."),
    ] = None,
) -> None:
    """Run CACTI to make a table of energy and area, for --energy.

    CACTI is downloaded and compiled the first time.
    """
    process = Process.named(technology)
    machines = {row.machine_json: row for row in load(db)}.values() if db else None
    if db and process.name in shipped_names():
        start = shipped(process.name)
    else:
        start = table.empty(process)
    made = replace(start, arrays=table.extended(start.arrays, process, machines))
    write_file(out, table.to_toml(made).encode())
    new = [made.arrays[shape] for shape in made.arrays.keys() - start.arrays.keys()]
    print(f"Asked CACTI about {counted(len(new), 'array')}, of which it refused {new.count(None)}.")
    print(f"Use the table with --energy {out}")
