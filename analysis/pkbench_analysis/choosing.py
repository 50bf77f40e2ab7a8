"""Finding figures and tables by name, and giving one as a matplotlib figure."""

import difflib
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import PurePath

from pkbench_analysis.errors import AnalysisError, Unsupported
from pkbench_analysis.exhibits import FORMATS, Skipped, make
from pkbench_analysis.registry import MAKERS
from pkbench_analysis.render.figure import StyledFigure
from pkbench_analysis.render.finding import Finding
from pkbench_analysis.render.look import USUAL, Look, current
from pkbench_analysis.render.plot import Plot
from pkbench_analysis.render.style import applied
from pkbench_analysis.rows.metrics import resolve_metric
from pkbench_analysis.rows.result import Result
from pkbench_analysis.rows.selection import resolve_key
from pkbench_analysis.rows.wording import listing
from pkbench_analysis.studies.entry import Exhibit, Maker
from pkbench_analysis.studies.sweeps.curves import sweep_plots
from pkbench_analysis.studies.sweeps.heat_map import heat_map

# A file whose name starts with this many letters of a maker's name probably comes from that maker.
_TELLING_LETTERS = 4


def bare_name(typed: str) -> str:
    """A name as typed, less any folder and ending."""
    path = PurePath(typed.strip().lower())
    return path.stem if path.suffix.removeprefix(".") in FORMATS else path.name


def named(name: str, makers: Mapping[str, Maker]) -> Maker:
    """One of these makers, or one that gives only the figure or table with this file name."""
    return makers.get(name) or partial(_by_file_name, name, makers)


def is_part_of(figure: str, name: str) -> bool:
    """Whether this file name is the figure's, or that of its second part."""
    return name in (figure, f"{figure}-2")


def of_metrics(
    rows: Sequence[Result], against: str | None, metrics: Sequence[str], *, heat: bool = False
) -> Mapping[str, Maker]:
    """The makers of some metrics against a key, or as heat maps. Empty if neither is asked for."""
    keys = list(
        dict.fromkeys(resolve_metric(metric, rows, current().formulas) for metric in metrics)
    )
    if heat and keys:
        return {f"the heat map of {key}": partial(heat_map, metric=key) for key in keys}
    if heat:
        return {"the heat map": heat_map}
    if against or keys:
        key = resolve_key(against or "l1", rows)
        return {f"a figure against {key}": partial(sweep_plots, key=key, metrics=keys)}
    return {}


def one_maker(
    name: str,
    rows: Sequence[Result],
    against: str | None,
    metrics: Sequence[str],
    makers: Mapping[str, Maker],
) -> Maker:
    """`against` and `metrics` go with the name `sweep`, and one metric with `heat-map`."""
    word = {"sweep": "sweeps"}.get(bare_name(name), bare_name(name))
    if word == "heat-map" and (against or len(metrics) > 1):
        raise AnalysisError("a heat map shows one metric, against the two cache sizes")
    if (against or metrics) and word not in ("sweeps", "heat-map"):
        raise AnalysisError(f"{name} has its own axes; a key or metric goes with sweep or heat-map")
    asked = of_metrics(rows, against, metrics, heat=word == "heat-map")
    return next(iter(asked.values()), named(word, makers))


def figure(
    name: str,
    rows: Sequence[Result],
    look: Look = USUAL,
    *,
    against: str | None = None,
    metrics: Sequence[str] = (),
    makers: Mapping[str, Maker] = MAKERS,
) -> StyledFigure:
    """The figure with this file name, or the first of this short name. It has not been saved."""
    if not rows:
        raise AnalysisError("there are no rows to draw")
    with applied(look):
        for each in make(rows, {name: one_maker(name, rows, against, metrics, makers)}):
            if isinstance(each, Skipped):
                raise Unsupported(f"{each.name} {each.reason}")
            if isinstance(each, Plot):
                return each.editable
    raise AnalysisError(f"{name} is a table, not a figure; `pkbench figures` writes it")


def _by_file_name(
    name: str, makers: Mapping[str, Maker], rows: Sequence[Result]
) -> Sequence[Exhibit]:
    """File names follow from the rows, so the makers are tried in turn, the likeliest first."""

    def likeness(short: str) -> int:
        return sum(name.startswith(short[: end + 1]) for end in range(len(short)))

    seen, needs = list(makers), []
    for short in sorted(makers, key=likeness, reverse=True):
        try:
            made = [each for each in makers[short](rows) if not isinstance(each, Finding)]
        except Unsupported as reason:
            needs += [f"{short} {reason}"] * (likeness(short) >= _TELLING_LETTERS)
            continue
        if found := [each for each in made if is_part_of(name, each.name)]:
            return found
        seen += [each.name for each in made]
    close = difflib.get_close_matches(name, set(seen), n=2)
    hint = (
        f"did you mean {listing(close, last='or')}?"
        if close
        else f"choose from {listing(seen, 60, 'or')}"
    )
    raise AnalysisError(
        f"these rows give no figure or table {name!r}; {'; '.join([*needs[:1], hint])}"
    )
