"""How a study's `study.py` offers its figures, tables and findings."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from pkbench_analysis.render.finding import Finding
from pkbench_analysis.render.plot import Plot
from pkbench_analysis.render.table import Table
from pkbench_analysis.rows.result import Result

Exhibit = Plot | Table | Finding
# A maker gets every selected row, and raises Unsupported if they hold nothing for it.
Maker = Callable[[Sequence[Result]], Iterable[Exhibit]]


@dataclass(frozen=True)
class Entry:
    """One item of a study's `FIGURES`. `name` is what `--only` and `api.figure` take.

    The report is in order of `place`. The answers of one suite have places below the default,
    and the figures that any workload can give have places above it.
    """

    name: str
    maker: Maker
    place: int = 100
