"""Telling the workloads that a seed changes from those that it does not."""

from collections import defaultdict
from collections.abc import Iterable
from operator import attrgetter

from pkbench_analysis.rows.declarations import DECLARATIONS, MACHINE_KEYS
from pkbench_analysis.rows.result import Result
from pkbench_analysis.rows.wording import listing, natural_key

_POINT = attrgetter("workload", "build", "variant", "region", "backend", "machine_id")
_COUNTS = attrgetter(*(key for key in DECLARATIONS if key not in MACHINE_KEYS))


def unmoved_by_seed(rows: Iterable[Result]) -> list[str]:
    """The workloads that were run under several seeds, none of which changed any count."""
    rows = list(rows)
    if len(set(map(attrgetter("seed"), rows))) < 2:
        return []
    points: dict[tuple[str, ...], list[Result]] = defaultdict(list)
    for row in rows:
        points[_POINT(row)].append(row)
    repeated = [own for own in points.values() if len({row.seed for row in own}) > 1]
    moved = {own[0].workload for own in repeated if len(set(map(_COUNTS, own))) > 1}
    return sorted({own[0].workload for own in repeated} - moved, key=natural_key)


def seed_notes(rows: Iterable[Result]) -> list[str]:
    """It must be given every row."""
    names = unmoved_by_seed(rows)
    return [
        f"The seed changes no count of {listing(names, 4)}, so no spread was measured: either it "
        "does not reach the program, or the program runs alike on any input."
    ] * bool(names)
