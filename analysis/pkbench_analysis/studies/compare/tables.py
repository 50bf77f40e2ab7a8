"""A comparison's ratios as a table for a paper, and the values behind them."""

from collections.abc import Iterator
from itertools import product

from pkbench_analysis.render.layouts.pages import even_chunks
from pkbench_analysis.render.table import Column, Table
from pkbench_analysis.studies.compare.comparison import MEAN, Comparison

_DESIGNS_PER_TABLE = 8


def ratio_tables(found: Comparison) -> Iterator[Table]:
    names = [row.workload for row in found.workloads]
    bases = [found.value(found.baseline, name) for name in names]
    style = ",.0f" if all(isinstance(base, int) for base in bases) else ",.3f"
    for number, designs in enumerate(even_chunks(found.arranged, _DESIGNS_PER_TABLE), 1):
        yield Table(
            "compare" + f"-{number}" * (number > 1),
            f"{found.metric_title} on the baseline, and each design's ratio to that",
            [
                Column("workload", "Workload"),
                Column("baseline", found.baseline.label, style),
                *(Column(each.name, each.label, ".3f") for each in designs),
            ],
            [
                *(
                    [name, base, *(found.ratios[each].get(name) for each in designs)]
                    for name, base in zip(names, bases, strict=True)
                ),
                [MEAN, "", *map(found.mean, designs)],
            ],
            found.notes(),
            found.found.left_out,
        )


def value_table(found: Comparison) -> Table:
    """Every point, whether it has a ratio or not, with notes that name every workload left out."""
    designs = [found.baseline, *found.arranged]
    return Table(
        "compare-values",
        found.metric_title,
        [Column(key, key) for key in ("workload", "design", found.metric, "in_mean", "machine_id")],
        [
            [
                *(name, design.name, found.value(design, name)),
                *(int(name in found.averaged), design.rows[name].machine_id),
            ]
            for name, design in product(found.found.by_workload, designs)
            if name in design.rows
        ],
        found.notes(len(found.found.rows)),
    )
