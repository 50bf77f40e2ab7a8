"""The sections of a look file that choose a figure's own rows, or define a new figure."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from pkbench.errors import PkbenchError
from pkbench.looks.look_file import Choice
from pkbench_analysis import choosing
from pkbench_analysis.render.finding import Finding
from pkbench_analysis.render.look import names_figure
from pkbench_analysis.rows.result import Result
from pkbench_analysis.studies.entry import Exhibit, Maker

Rows = Sequence[Result]


class Sections:
    """`rows_for` gives the rows that a section's `workloads` and `where` choose."""

    def __init__(
        self,
        choices: Mapping[str, Choice],
        rows_for: Callable[[Choice], Rows],
        known: Mapping[str, Maker],
    ) -> None:
        self._known = known
        self._new = {name: each for name, each in choices.items() if each.is_new}
        self._rows = {name: rows_for(c) for name, c in choices.items() if c.workloads or c.where}
        if taken := sorted(self._new.keys() & known):
            raise PkbenchError(f"[figure.{taken[0]}] defines a new figure, so it needs a new name")

    def makers(self, only: Sequence[str] = ()) -> dict[str, Maker]:
        """Those of these names, or else all."""
        names = [choosing.bare_name(name) for name in only] or [*self._known, *self._new]
        return {
            name: partial(self._defined if name in self._new else self._usual, name)
            for name in names
        }

    def _usual(self, name: str, rows: Rows) -> Iterator[Exhibit]:
        maker = choosing.named(name, self._known)
        done = set()
        for each in maker(self._rows.get(name, rows)):
            section = None if isinstance(each, Finding) else self._section_of(each.name)
            if section in (None, name):
                yield each
            elif section not in done:
                done.add(section)
                for again in maker(self._rows[section]):
                    if not isinstance(again, Finding) and self._section_of(again.name) == section:
                        yield again

    def _section_of(self, figure: str) -> str | None:
        fitting = [name for name in self._rows.keys() - self._new if names_figure(name, figure)]
        return max(fitting, key=len, default=None)

    def _defined(self, name: str, rows: Rows) -> Iterator[Exhibit]:
        """The first figure of what the section draws, with its further parts, under its name."""
        choice, rows = self._new[name], self._rows.get(name, rows)
        maker = choosing.one_maker(
            choice.draw or "sweep", rows, choice.against, choice.metrics, self._known
        )
        first = ""
        for each in maker(rows):
            if not isinstance(each, Finding):
                first = first or each.name
                if choosing.is_part_of(first, each.name):
                    yield replace(each, name=name + each.name.removeprefix(first))
