"""The options of everything that draws, which set how its figures look."""

import os
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from pkbench.api.values import File, path

# matplotlib is slow to import, and --help does not need it.
if TYPE_CHECKING:
    from pkbench.looks import Design


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Styling:
    style: File | None = None
    look: File | None = None
    notes: bool = True

    @cached_property
    def design(self) -> "Design":
        from pkbench.looks import load_design

        style = os.fspath(self.style) if self.style else None
        return load_design(None if self.look is None else path(self.look), style, self.notes)

    @property
    def _is_usual(self) -> bool:
        return self.look is None and not self.style and self.notes

    def check(self) -> None:
        """Reports a bad file now, so that it does not spoil long work later."""
        if not self._is_usual:
            _ = self.design

    def applied(self) -> AbstractContextManager[None]:
        """Figures must be made inside this, and tables saved inside it."""
        from pkbench_analysis.render.look import USUAL
        from pkbench_analysis.render.style import applied

        return applied(USUAL if self._is_usual else self.design.look)
