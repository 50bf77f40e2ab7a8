"""Finding the names in a look file that changed nothing, which are most often misspelt."""

from collections.abc import Collection, Sequence

from pkbench_analysis.render.look import Look, matches, names_figure
from pkbench_analysis.render.plot import Drawing
from pkbench_analysis.render.table import Table
from pkbench_analysis.rows.result import Result


def unmatched(
    look: Look,
    rows: Sequence[Result],
    made: Sequence[Drawing | Table],
    short_names: Collection[str],
) -> list[str]:
    words = {name for row in rows for name in (row.workload, row.suite)}
    for each in made:
        if isinstance(each, Drawing):
            words |= each.words
        else:
            words |= {cell for row in each.rows for cell in row if isinstance(cell, str)}
    found = [
        f"[figure.{name}]"
        for name in look.figures
        if name not in short_names and not any(names_figure(name, each.name) for each in made)
    ]
    for own in (look, *look.figures.values()):
        names = words | {old for old, new in own.labels.items() if new in words}
        members = [pattern for patterns in own.groups.values() for pattern in patterns]
        asked = (*own.labels, *own.colours, *own.order, *members)
        found += [repr(pattern) for pattern in asked if not matches(pattern, names)]
    return list(dict.fromkeys(found))
