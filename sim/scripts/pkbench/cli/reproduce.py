"""`pkbench reproduce`."""

import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from pkbench.api.values import path
from pkbench.bundle.replay import reproduce
from pkbench.cli.flags import flag, switch
from pkbench.cli.terminal import print_notes
from pkbench_analysis.rows.wording import counted, one_line

EXIT_DIFFERS = 1


def command(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A file of `pkbench bundle`.")],
    out: Annotated[Path, flag("--out", "DIR", "An empty or new folder, for all that it writes.")],
    trust: Annotated[
        bool, switch("--trust", "Run its plug-ins and recipes on this host without asking.")
    ] = False,
) -> None:
    """Run a bundle's sweeps again, remake its figures, and say which numbers differ and why.

    Exit status: 0 if every number is the same, 1 if one differs, and 2 if nothing was run.
    """
    say = partial(print, file=sys.stderr, flush=True)

    def agrees(code: Sequence[str]) -> bool:
        if not trust and not sys.stdin.isatty():
            return False
        say("The bundle runs these on this host, with all your rights:", *code, sep="\n  ")
        if trust:
            return True
        say(f"You can read them under {out / 'files'}. Run them? [y/N] ", end="")
        return sys.stdin.readline().strip().lower() in ("y", "yes")

    found = reproduce(path(file), path(out), agrees, say)
    for reason, examples in found.reasons.items():
        print(f"Cause: {one_line(reason)}", *map(one_line, examples), sep="\n  ")
    print_notes(*found.notes)
    print(f"The database, the figures and the commands' logs are in {out}")
    points = counted(found.points, "point")
    if found.differing:
        print(f"Numbers differ at {found.differing:,} of {points}; {found.differences} has each.")
        raise typer.Exit(EXIT_DIFFERS)
    print(f"Every number of {points} is the same.")
