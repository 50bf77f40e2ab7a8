"""`pkbench export`."""

import sys
from pathlib import Path
from typing import Annotated

from pkbench.api.exporting import FORMATS, exported
from pkbench.api.options import ListOptions
from pkbench.cli.flags import flag, switch
from pkbench.cli.pricing import Energy, priced
from pkbench.errors import PkbenchError
from pkbench_analysis.output import write_file
from pkbench_analysis.rows.wording import counted, listing


def command(
    asked: ListOptions,
    out: Annotated[Path | None, flag("--out", "FILE", "Default: standard output.")] = None,
    file_format: Annotated[
        str | None, flag("--format", "|".join(FORMATS), "Default: the file's ending, or else csv.")
    ] = None,
    compact: Annotated[
        bool, switch("--compact", "Leave out static sizes, the mix and provenance.")
    ] = False,
    energy: Energy = None,
) -> None:
    """Write stored results as CSV, JSON or Parquet, with every column and each row's caveats."""
    kind = _kind(file_format, out)
    with priced(energy):
        count, chunks = exported(asked, kind, compact=compact)
        if out is None or str(out) == "-":
            sys.stdout.buffer.writelines(chunks)
        else:
            write_file(out, chunks)
            print(f"Wrote {counted(count, 'row')} to {out}", file=sys.stderr)


def _kind(file_format: str | None, out: Path | None) -> str:
    ending = out.suffix.removeprefix(".") if out else ""
    kind = (file_format or ending or "csv").strip().lower()
    if kind not in FORMATS:
        cure = "the formats are" if file_format else "change the ending, or give --format"
        known = listing(FORMATS, last="and" if file_format else "or")
        raise PkbenchError(f"cannot export as {kind!r}; {cure} {known}")
    if kind == "parquet" and (out is None or str(out) == "-") and sys.stdout.isatty():
        raise PkbenchError("Parquet is not text, so it cannot go to a terminal; write it to a file")
    return kind
