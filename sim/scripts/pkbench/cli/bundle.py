"""`pkbench bundle`."""

from pathlib import Path
from typing import Annotated

from pkbench.api.options import DatabaseOption
from pkbench.api.values import path
from pkbench.bundle.packing import pack
from pkbench.cli.flags import flag
from pkbench.cli.terminal import print_notes
from pkbench_analysis.rows.wording import counted, one_line


def command(
    asked: DatabaseOption, out: Annotated[Path, flag("--out", "FILE", "The ZIP file to write.")]
) -> None:
    """Write one file with the rows, the commands that made them and their figures, and your own
    files as they then were. It has no path of this host, and no downloaded library.
    """
    made = pack(asked.database, path(out))
    for title, items in (("command", made.commands), ("file", made.files)):
        print(f"{counted(len(items), title)}{':' * bool(items)}")
        for item in items:
            print(f"  {one_line(item)}")
    print_notes(*made.notes)
    print(f"Wrote {out}, with {counted(made.points, 'point')}.")
