"""A comparison's ratios as tables for a paper, and the values behind them."""

from collections.abc import Iterator, Sequence
from itertools import product

from pkbench_analysis.render.layouts.pages import even_chunks
from pkbench_analysis.render.table import Column, Table
from pkbench_analysis.rows.metrics import SPEEDUP
from pkbench_analysis.rows.pairing import Seeded
from pkbench_analysis.rows.result import Value
from pkbench_analysis.rows.seeds import runs_of
from pkbench_analysis.rows.wording import key_title, value_text
from pkbench_analysis.studies.compare.comparison import MEAN, Comparison, listed_name
from pkbench_analysis.studies.compare.lineup import Design

_COLUMNS_PER_TABLE = 8
_ENDS = ("least", "mean", "most")


def ratio_tables(found: Comparison) -> Iterator[Table]:
    return _along_key(found) if found.lineup.against.key else _by_workload(found)


def _by_workload(found: Comparison) -> Iterator[Table]:
    baseline, names = found.lineup.baseline, [row.workload for row in found.workloads]
    bases = [found.value(baseline, name) for name in names]
    title = f"{found.metric_title} on the baseline, and each design's ratio to that"
    if found.metric == SPEEDUP:
        title = "Cycles on the baseline, and each design's speedup"
    for number, designs in enumerate(even_chunks(found.arranged, _COLUMNS_PER_TABLE), 1):
        yield Table(
            "compare" + f"-{number}" * (number > 1),
            title,
            [
                Column("workload", "Workload"),
                Column("baseline", baseline.label, _value_style(found)),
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


def _value_style(found: Comparison) -> str:
    values = (value for own in found.measured.values.values() for value in own.values())
    return ",.0f" if all(isinstance(value, int) for value in values) else ",.3f"


def _along_key(found: Comparison) -> Iterator[Table]:
    key = found.lineup.against.key
    means = {(design.name, design.at): found.mean(design) for design in found.designs}
    labels = {design.name: design.label for design in found.arranged}
    for number, places in enumerate(even_chunks([*found.lineup.baselines], _COLUMNS_PER_TABLE), 1):
        yield Table(
            "compare" + f"-{number}" * (number > 1),
            f"{found.metric_title} of each design, relative to the baseline: geometric means",
            [
                Column("design", "Design"),
                *(Column(str(at), value_text(key, at), ".3f", key_title(key)) for at in places),
            ],
            [[label, *(means.get((name, at)) for at in places)] for name, label in labels.items()],
            found.notes(),
            found.found.left_out,
        )


def value_table(found: Comparison) -> Table:
    """Every point, whether it has a ratio or not, with notes that name every workload left out."""
    keys = ("workload", "design", found.value_key, "in_mean", "machine_id", *found.place_heading)
    return Table(
        "compare-values",
        found.metric_title,
        [Column(key, key) for key in keys],
        [
            [
                *(name, design.name, found.value(design, name), int(name in found.averaged)),
                *(design.rows[name].machine_id, *found.place(design)),
            ]
            for name, design in product(found.found.by_workload, found.lineup.everyone)
            if name in design.rows
        ],
        found.notes(len(found.found.rows)),
    )


def seed_table(found: Comparison, *, in_words: bool = False) -> Table:
    """Each value's and each ratio's least, mean and most. A CSV names designs by their settings."""
    key = found.lineup.against.key

    def start(workload: str, design: Design) -> list[Value]:
        places = [value_text(key, at) if in_words else at for at in found.place(design)]
        return [workload, design.label if in_words else design.name, *places]

    points = [
        [
            *(*start(listed_name(name), design), len(runs_of(design.rows[name]))),
            *ends_of(found.seeded_value(design, name)),
            *(ends_of(found.paired[design].get(name)) if design in found.paired else [""] * 3),
        ]
        for name, design in product(
            [row.workload for row in found.workloads], found.lineup.everyone
        )
        if name in design.rows
    ]
    means = [[*start(MEAN, d), *[""] * 4, *ends_of(found.seeded_mean(d))] for d in found.arranged]
    values = found.lineup.title_of(found.value_key)
    ratios = found.metric_title if found.metric == SPEEDUP else "Ratio, paired by seed"
    return Table(
        "compare-seeds",
        f"{found.metric_title} of each design: the least, the mean and the most over the seeds",
        [
            *(Column("workload", "Workload"), Column("design", "Design")),
            *(Column(heading, key_title(key)) for heading in found.place_heading),
            Column("seeds", "Seeds", "d"),
            *end_columns(found.value_key, values, _value_style(found)),
            *end_columns("ratio", ratios, ".3f"),
        ],
        [*points, *means],
        found.notes(),
    )


def end_columns(key: str, title: str, style: str) -> list[Column]:
    return [Column(f"{key}_{end}", end.capitalize(), style, title) for end in _ENDS]


def ends_of(number: Seeded | None) -> Sequence[Value]:
    """The cells under `end_columns`."""
    if number is None:
        return [None] * 3
    return number.spread or [None, number.mean, None]
