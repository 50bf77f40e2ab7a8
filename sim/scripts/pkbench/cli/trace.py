"""`pkbench trace`."""

import sys
from functools import partial
from pathlib import Path
from typing import Annotated

from pkbench import checks
from pkbench.api.options import flag
from pkbench.api.point import NO_RUN, OneRun
from pkbench.checks.notes import notes_on
from pkbench.machine import load_machine, machine_path
from pkbench.profile.trace import write_trace


def command(
    out: Annotated[
        Path, flag("--out", "FILE", "Compressed if it ends in .gz, .bz2, .xz or .zst; - is stdout.")
    ],
    run: OneRun = NO_RUN,
    machine: Annotated[
        str | None, flag("--machine", "NAME|FILE", "Only its instruction set matters.")
    ] = None,
) -> None:
    """Write the addresses that one program, or its region, fetches, loads and stores, in Dinero's
    din format: 0 for a load, 1 for a store or 2 for a fetch, and the address in hex.
    """
    point = load_machine(machine_path(machine) if machine else None)
    with run.built_for(point) as (workload, built, job):
        outcome = write_trace(job, out, partial(checks.check, workload, built.program))
    for note in notes_on(workload, job, outcome):
        print(f"note: {note}", file=sys.stderr)
    counts = outcome.counters[0]
    print(
        f"{counts.instructions:,} fetches, {counts.loads:,} loads and {counts.stores:,} stores "
        f"are in {out}",
        file=sys.stderr,
    )
