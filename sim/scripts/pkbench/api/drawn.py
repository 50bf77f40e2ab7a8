"""What every answer that has figures and files offers."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from pathlib import Path

from pkbench.api.calls import public
from pkbench.api.styling import Styling
from pkbench.api.values import File, path
from pkbench_analysis.render.figure import StyledFigure


@dataclass(frozen=True)
class Drawn(ABC):
    """`_look` is the one that the question was asked with."""

    _look: File | None = field(default=None, repr=False, kw_only=True)

    @public
    def figure(
        self,
        name: str | None = None,
        *,
        style: File | None = None,
        look: File | None = None,
        notes: bool = True,
    ) -> StyledFigure:
        """A matplotlib Figure, by the name of the command's file. It has not been saved.

        With no name, it is the first: of a comparison, the Pareto front or else `compare`.
        """
        return self._figure(name, Styling(style=style, look=look or self._look, notes=notes))

    @public
    def save(
        self,
        folder: File,
        *,
        style: File | None = None,
        look: File | None = None,
        notes: bool = True,
    ) -> None:
        """Writes what the command writes to its --out."""
        self._save(path(folder), Styling(style=style, look=look or self._look, notes=notes))

    @abstractmethod
    def _figure(self, name: str | None, styling: Styling) -> StyledFigure: ...

    @abstractmethod
    def _save(self, folder: Path, styling: Styling) -> None: ...
