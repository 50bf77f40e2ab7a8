"""The guard against mixing: rows that differ only in what a figure means to vary."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter
from typing import Any

from pkbench_analysis.errors import Unsupported
from pkbench_analysis.rows.caveats import caveats
from pkbench_analysis.rows.declarations import MACHINE_KEYS
from pkbench_analysis.rows.result import PREBUILT, SIZE_KEYS, Result, Value
from pkbench_analysis.rows.wording import counted, listing, natural_key, size_text, value_text

RUN_KEYS = ("backend", "region", "build", "seed")
_SWEPT_BY_THE_PAPER = (*SIZE_KEYS, "mem_latency")
# The shipped XScale, less what the paper sweeps. Rows that keep its caches' shape are preferred.
USUAL_MACHINE: Mapping[str, Value] = {
    key: MACHINE_KEYS[key].usual
    for key in ("l1.ways", "line_bytes", "replacement", *MACHINE_KEYS)
    if key not in _SWEPT_BY_THE_PAPER and not MACHINE_KEYS[key].optional
}
# Where the rows offer a choice, these values win, the earlier keys first.
DEFAULTS: Mapping[str, Value] = {
    "backend": "fast",
    "region": "whole",
    "build": "O2",
    "seed": 1,
    "machine_name": "xscale",
    **{key: None for key, each in MACHINE_KEYS.items() if each.optional},
    **USUAL_MACHINE,
    "mem_latency": 24,
    "icache_bytes": 32768,
    "dcache_bytes": 32768,
}
_Conditions = tuple[tuple[str, Value], ...]
_FAMILIES = ("classic", "binary-field", "prime-field", "symmetric", "hash", "pgp")
_SUITES = ("public-key", "mibench-like")


def workload_order(row: Result) -> tuple[object, ...]:
    """Sort key: the paper's suites and families first, then by name."""

    def rank(name: str, known: tuple[str, ...]) -> tuple[int, str]:
        return (known.index(name) if name in known else len(known), name)

    return (rank(row.suite, _SUITES), rank(row.family, _FAMILIES), natural_key(row.workload))


@dataclass(frozen=True)
class Slice:
    """Rows that agree on `fixed`: every run and machine key that was not asked to vary.

    `left_out` says, for the person running the command, what else the rows offered.
    """

    rows: tuple[Result, ...]
    fixed: Mapping[str, Value]
    left_out: tuple[str, ...] = ()

    @cached_property
    def by_workload(self) -> Mapping[str, list[Result]]:
        """Each workload's rows, in the order in which figures show workloads."""
        groups: dict[str, list[Result]] = {}
        for row in self.rows:
            groups.setdefault(row.workload, []).append(row)
        return dict(sorted(groups.items(), key=lambda item: workload_order(item[1][0])))

    @property
    def workloads(self) -> list[Result]:
        """One row of each workload, in that order."""
        return [own[0] for own in self.by_workload.values()]

    @property
    def notes(self) -> tuple[str, ...]:
        """The conditions and caveats that belong under any figure or table of these rows."""
        return (describe(self.fixed, self.rows), *caveats(self.rows))


def partition(rows: Sequence[Result], vary: Collection[str] = ()) -> list[Slice]:
    """Split rows so that, within a slice, only the workload and the keys in `vary` differ.

    A finished binary has no build to choose, so it joins the slices of every build.
    """
    point_of = attrgetter(*RUN_KEYS, "machine_json")
    points: dict[tuple[Value, ...], list[Result]] = {}
    for point, row in zip(map(point_of, rows), rows, strict=True):
        points.setdefault(point, []).append(row)
    groups: dict[_Conditions, list[Result]] = {}
    # A machine's name is only a label: equal values are one machine.
    free = {*vary, "machine_name"}
    for (*run, _), members in points.items():
        values = (*zip(RUN_KEYS, run, strict=True), *members[0].machine.items())
        groups.setdefault(tuple(v for v in values if v[0] not in free), []).extend(members)
    _share_indifferent_rows(groups)
    finished = ("build", PREBUILT)
    for key in [key for key in groups if finished in key]:
        hosts = [other for other in groups if set(key) - set(other) == {finished}]
        for host in hosts:
            names = {row.workload for row in groups[host]}
            groups[host] += [row for row in groups[key] if row.workload not in names]
        if hosts:
            del groups[key]
    return [
        Slice(tuple(group), dict(key) | {"machine_name": _usual_name(group)})
        for key, group in groups.items()
    ]


def _share_indifferent_rows(groups: Mapping[_Conditions, list[Result]]) -> None:
    """A row with no L2 is the first point of a sweep of `l2.bytes` at any `l2.ways`.

    So a row also joins each group whose further keys it agrees with, or has no use for.
    """
    by_basis: dict[_Conditions, list[_Conditions]] = {}
    for conditions in groups:
        basis = tuple(each for each in conditions if not _is_optional(each[0]))
        by_basis.setdefault(basis, []).append(conditions)
    shared = {
        host: [
            row
            for other in alike
            if set(other) < set(host)
            for row in groups[other]
            if all(_suits(row, *each) for each in set(host) - set(other))
        ]
        for alike in by_basis.values()
        for host in alike
    }
    for host, rows in shared.items():
        groups[host].extend(rows)


def _is_optional(key: str) -> bool:
    """An undeclared key is a plug-in's, which is stored only where the plug-in is used."""
    return MACHINE_KEYS[key].optional if key in MACHINE_KEYS else key not in RUN_KEYS


def _suits(row: Result, key: str, value: Value) -> bool:
    if key not in MACHINE_KEYS:
        return True
    needs = MACHINE_KEYS[key].needs
    return row.value(key) == value or (bool(needs) and not any(k in row.machine for k in needs))


def _usual_name(rows: Sequence[Result]) -> str:
    names: Counter[str] = Counter(map(attrgetter("machine_name"), rows))
    return names.most_common(1)[0][0]


def one_slice(
    rows: Sequence[Result],
    vary: Collection[str] = (),
    *,
    prefer: Mapping[str, Value] | None = None,
    usable: Callable[[Slice], bool] | None = None,
    needs: str = "rows",
) -> Slice:
    """The `usable` slice nearest to `prefer` and the defaults, then the fullest, then the newest.

    Raises Unsupported, saying that it `needs` something, if there is none.
    """
    offered = [found for found in partition(rows, vary) if usable is None or usable(found)]
    if not offered:
        raise Unsupported(f"needs {needs}")
    wanted = {**DEFAULTS, **(prefer or {})}

    def merit(found: Slice) -> tuple[object, ...]:
        matches = [found.fixed.get(key) == value for key, value in wanted.items()]
        return (matches, len(found.rows), max(row.run_id for row in found.rows))

    best = max(offered, key=merit)
    return Slice(best.rows, best.fixed, _left_out(best, offered))


def _left_out(best: Slice, offered: Sequence[Slice]) -> tuple[str, ...]:
    others: dict[str, set[Value]] = {}
    for found in offered:
        for key, value in found.fixed.items():
            if value != best.fixed.get(key):
                others.setdefault(key, set()).add(value)
    notes = []
    for key, values in others.items():
        unused = [value_text(key, value) for value in sorted(values, key=value_order)]
        notes.append(
            f"uses {key}={value_text(key, best.fixed.get(key))}, not {listing(unused, 3, 'or')}"
        )
    absent = {row.workload for found in offered for row in found.rows} - set(best.by_workload)
    if absent:
        names = listing(sorted(absent, key=natural_key), 3)
        notes.append(
            f"leaves out {counted(len(absent), 'workload')} swept under other conditions: {names}"
        )
    return tuple(notes)


def value_order(value: Value) -> tuple[float, str]:
    """Sort key: numbers, then words such as `full`."""
    return (value, "") if isinstance(value, int | float) else (float("inf"), str(value))


def _ways_text(ways: int | str, fixed: Mapping[str, Value], rows: Sequence[Result]) -> str:
    if isinstance(ways, str):
        return "fully associative"
    capped = any(
        min(row.icache_ways, row.dcache_ways) < ways
        and all(fixed.get(key, row.value(key)) == row.value(key) for key in SIZE_KEYS)
        for row in rows
    )
    return f"{ways}-way" + " (fully associative where there are fewer lines)" * capped


def describe(fixed: Mapping[str, Value], rows: Sequence[Result]) -> str:
    """One sentence of the conditions. Lesser keys show unless they have the shipped value."""
    phrases: dict[str, Callable[[Any], str]] = {
        "build": lambda value: "Finished binary" if value == PREBUILT else f"Build {value}",
        "region": lambda value: "whole program" if value == "whole" else f"{value} region",
        "seed": lambda value: f"seed {value}",
        "machine_name": lambda value: f"machine {value}",
        "icache_bytes": lambda value: f"{size_text(value)} I-cache",
        "dcache_bytes": lambda value: f"{size_text(value)} D-cache",
        "l1.ways": lambda value: _ways_text(value, fixed, rows),
        "replacement": lambda value: value if value == "random" else value.upper(),
        "line_bytes": lambda value: f"{value} B lines",
        "mem_latency": lambda value: f"{value}-cycle memory",
    }
    parts = [phrase(fixed[key]) for key, phrase in phrases.items() if key in fixed]
    parts += [
        f"{key} = {value}"
        for key, value in fixed.items()
        if key not in (*phrases, "backend") and value != USUAL_MACHINE.get(key)
    ]
    if "backend" in fixed:
        parts.append("built-in engine" if fixed["backend"] == "fast" else str(fixed["backend"]))
    sentence = ", ".join(parts)
    return f"{sentence[:1].upper()}{sentence[1:]}." if sentence else ""
