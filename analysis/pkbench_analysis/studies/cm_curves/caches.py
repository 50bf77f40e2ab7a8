"""The caches that generating a curve needs."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from pkbench_analysis.errors import Unsupported
from pkbench_analysis.render.table import Table
from pkbench_analysis.rows.result import Result
from pkbench_analysis.studies.cm_curves.times import kernel_rows
from pkbench_analysis.studies.sizing.advice import cache_needs


def table(rows: Sequence[Result]) -> Iterator[Table]:
    """The `cache-needs` table for this suite alone, since other rows could displace it there."""
    try:
        needs = next(each for each in cache_needs(kernel_rows(rows)) if isinstance(each, Table))
    except Unsupported as reason:
        raise Unsupported(
            "needs the kernel region of a workload that generates curves, at two cache sizes"
        ) from reason
    title = needs.title.replace("each workload", "generating a curve")
    yield replace(needs, name="cm-curves-caches", title=title)
