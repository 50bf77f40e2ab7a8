"""Grouping workloads, and spreading more of them than one figure holds over several."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from pkbench_analysis.render.look import current
from pkbench_analysis.rows.caveats import STAND_IN_SUITE
from pkbench_analysis.rows.result import Result

Item = TypeVar("Item")

_MOST_PAGES = 2
_FAMILY_TITLES = {
    "classic": "Classic",
    "binary-field": "Binary-field ECC",
    "prime-field": "Prime-field ECC",
}


@dataclass(frozen=True)
class Page(Generic[Item]):
    """`suffix` goes after the figure's name, and `notes` under the figure."""

    items: Sequence[Item]
    suffix: str
    notes: tuple[str, ...]
    left_out: tuple[str, ...]


def even_chunks(items: Sequence[Item], most: int) -> list[Sequence[Item]]:
    step = -(-len(items) // -(-len(items) // most))
    return [items[start : start + step] for start in range(0, len(items), step)]


def pages(items: Sequence[Item], per_page: int, *, one_scale: bool = False) -> Iterator[Page[Item]]:
    """Rows among the items are put in the author's order. Pages say if they lack `one_scale`."""
    scale = "" if one_scale else ", on its own scale"
    ordered = sorted(items, key=lambda each: _rank(each) if isinstance(each, Result) else ())
    chunks = even_chunks(ordered, per_page)
    cut = f"stops at part {_MOST_PAGES} of {len(chunks)}; choose fewer workloads with -w"
    for number, chunk in enumerate(chunks[:_MOST_PAGES], 1):
        yield Page(
            chunk,
            suffix=f"-{number}" if number > 1 else "",
            notes=(f"Part {number} of {len(chunks)}{scale}.",) if len(chunks) > 1 else (),
            left_out=(cut,) if len(chunks) > _MOST_PAGES else (),
        )


def arranged(workloads: Sequence[Result]) -> list[Result]:
    """In the author's groups and order, and otherwise as they were."""
    return sorted(workloads, key=_rank)


def _rank(row: Result) -> tuple[int, ...]:
    return current().rank(row.workload, row.suite)


def own_group(row: Result) -> str | None:
    return current().group(row.workload, row.suite)


def own_colour(row: Result) -> str | None:
    return current().colour(row.workload, row.suite, group_title(row))


def group_title(row: Result) -> str:
    if (title := own_group(row)) is not None:
        return title
    if row.suite == STAND_IN_SUITE:
        return "MiBench-like"
    return _FAMILY_TITLES.get(row.family, row.suite) if row.suite == "public-key" else row.suite
