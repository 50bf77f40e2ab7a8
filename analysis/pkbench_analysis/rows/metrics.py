"""Finding the metric that a user names, and what must be said wherever it is shown."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, Self

from pkbench_analysis.energy import metrics as energy
from pkbench_analysis.errors import AnalysisError
from pkbench_analysis.rows.formulas import Formula, FormulaKey
from pkbench_analysis.rows.result import (
    DERIVED,
    OF_PREFETCHES,
    OF_WHOLE_ROWS,
    PLUGIN_COUNTER,
    Result,
    Value,
    plugin_counter_keys,
    sampled,
)
from pkbench_analysis.rows.selection import canonical_key, resolve_key

# The baseline's cycles over a design's. Only a comparison has it.
SPEEDUP = "speedup"
HIGHER_IS_BETTER = (SPEEDUP, "ipc", *OF_PREFETCHES)
_DEFINITIONS = {
    "prefetch_accuracy": "Accuracy is the share of prefetches that were used.",
    "prefetch_coverage": (
        "Coverage is the useful prefetches over those and the misses that remain, in the caches "
        "that prefetch."
    ),
    "prefetch_timeliness": "Timeliness is the share of useful prefetches that came in time.",
}


class Extended(Result):
    """A row with the columns that a user added to its frame."""

    added: Mapping[str, float | None]

    @classmethod
    def of(cls, row: Iterable[Any], added: Mapping[str, float | None]) -> Self:
        extended = cls._make(row)
        extended.added = added
        return extended

    def value(self, key: str) -> Value:
        is_added = key in self.added and not isinstance(key, FormulaKey)
        return self.added[key] if is_added else super().value(key)


def resolve_metric(typed: str, rows: Sequence[Result], formulas: Mapping[str, Formula]) -> str:
    """The key of a formula, an added column, a plug-in's counter or any other value of the rows."""
    name = typed.strip().lower()
    if formula := formulas.get(name):
        try:
            inputs = {each: resolve_metric(each, rows, {}) for each in formula.names}
        except AnalysisError as error:
            raise AnalysisError(f"in the formula of {name}, {error}") from None
        return FormulaKey.of(name, formula, inputs)
    first = next(iter(sampled(rows)), None)
    added = first.added if isinstance(first, Extended) else {}
    short = {key.removeprefix(PLUGIN_COUNTER).lower(): key for key in plugin_counter_keys(rows)}
    short |= {key.strip().lower(): key for key in added}
    if typed in added or name in short:
        return typed if typed in added else short[name]
    if name == SPEEDUP:
        raise AnalysisError(
            "speedup needs a baseline; use `pkbench compare --baseline KEY=VALUE --metric speedup`"
        )
    return resolve_key(typed, rows)


def is_built_in(name: str) -> bool:
    return canonical_key(name) in (*Result._fields, *DERIVED, *OF_WHOLE_ROWS, SPEEDUP)


def inputs_of(metrics: Iterable[str]) -> list[str]:
    """The keys from which these metrics are worked out, which for most is the metric itself."""
    own = (m.inputs.values() if isinstance(m, FormulaKey) else [m] for m in metrics)
    return list(dict.fromkeys(key for keys in own for key in keys))


def metric_notes(rows: Iterable[Result], metrics: Collection[str]) -> list[str]:
    """How each metric is defined, where its name does not tell, and what energy and area assume."""
    inputs = inputs_of(metrics)
    return [
        *(f"{m} = {m.formula.text}." for m in metrics if isinstance(m, FormulaKey)),
        *(text for key, text in _DEFINITIONS.items() if key in inputs),
        *energy.assumptions(rows, inputs),
    ]
