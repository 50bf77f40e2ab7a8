"""`pkbench trace`."""

import sys
from pathlib import Path
from typing import Annotated

from pkbench.api.options import MeasuredRun
from pkbench.api.point import trace
from pkbench.cli.flags import flag


def command(
    out: Annotated[
        Path, flag("--out", "FILE", "Compressed if it ends in .gz, .bz2, .xz or .zst; - is stdout.")
    ],
    asked: MeasuredRun,
) -> None:
    """Write the addresses that one program, or its region, fetches, loads and stores, in Dinero's
    din format: 0 for a load, 1 for a store or 2 for a fetch, and the address in hex. Of the
    machine, only its instruction set matters.
    """
    counts = trace(asked, out)
    print(
        f"{counts.instructions:,} fetches, {counts.loads:,} loads and {counts.stores:,} stores "
        f"are in {out}",
        file=sys.stderr,
    )
