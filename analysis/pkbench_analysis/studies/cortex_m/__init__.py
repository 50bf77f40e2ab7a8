"""What flash costs each scheme on a Cortex-M."""

from collections.abc import Iterator, Sequence

from pkbench_analysis.render.finding import Finding
from pkbench_analysis.render.plot import Plot
from pkbench_analysis.render.table import Table
from pkbench_analysis.rows.result import Result
from pkbench_analysis.studies.cortex_m import curves, ranking


def exhibits(rows: Sequence[Result]) -> Iterator[Plot | Table | Finding]:
    yield from curves.figure(rows)
    yield from ranking.exhibits(rows)
