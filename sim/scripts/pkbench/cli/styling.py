"""The flags with which every command that draws sets how its figures look."""

from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

# matplotlib is slow to import, and --help does not need it.
if TYPE_CHECKING:
    from pkbench.looks import Design


@dataclass(frozen=True)
class Styling:
    """A command takes `styling: Styling = USUAL_STYLING`, and draws `with styling.applied()`."""

    style: Annotated[
        str | None,
        typer.Option(
            "--style", metavar="FILE", help="A .mplstyle file, or a style that matplotlib names."
        ),
    ] = None
    look: Annotated[
        Path | None,
        typer.Option(
            "--look",
            metavar="FILE",
            help="A TOML file of labels, order, colours, sizes and ranges.",
        ),
    ] = None
    no_notes: Annotated[
        bool,
        typer.Option("--no-notes", help="Put a figure's notes in NAME.caption.txt, not under it."),
    ] = False

    @cached_property
    def design(self) -> "Design":
        from pkbench.looks import load_design

        return load_design(self.look, self.style, notes=not self.no_notes)

    def check(self) -> None:
        """Reports a bad file now, for a command that has long work to do before it draws."""
        if self.look or self.style:
            _ = self.design

    def applied(self) -> AbstractContextManager[None]:
        """Figures must be made inside this, and tables saved inside it."""
        from pkbench_analysis.render.look import USUAL
        from pkbench_analysis.render.style import applied

        return applied(USUAL if self == USUAL_STYLING else self.design.look)


USUAL_STYLING = Styling()
