"""`pkbench keys`."""

from pathlib import Path
from typing import Annotated

import typer

from pkbench.crypto import keys
from pkbench.errors import PkbenchError


def command(
    out: Annotated[
        Path, typer.Option(help="The folder in which to write groups/ and keys/.")
    ] = Path("params"),
) -> None:
    """Remake the groups and the fixed test keys. The bytes are the same every time."""
    written = 0
    for name, content in keys.all_files():
        path = out / name
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        except OSError as error:
            raise PkbenchError(f"cannot write {path}: {error.strerror}") from error
        written += 1
    typer.echo(f"Wrote {written} files under {out}")
