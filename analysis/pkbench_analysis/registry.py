"""Everything that `pkbench figures` and `pkbench report` make when the rows allow it."""

from collections.abc import Callable, Iterable, Sequence

from pkbench_analysis.finding import Finding
from pkbench_analysis.plot import Plot
from pkbench_analysis.result import Result
from pkbench_analysis.table import Table

Exhibit = Plot | Table | Finding
# A maker gets every selected row, and raises Unsupported if they hold nothing for it.
Maker = Callable[[Sequence[Result]], Iterable[Exhibit]]

# In the order of the report.
MAKERS: dict[str, Maker] = {}
