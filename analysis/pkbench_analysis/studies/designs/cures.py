"""Each cure for instruction stalls that was added to one machine, with its area and its gains."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean, geometric_mean

from pkbench_analysis.energy import metrics as energy
from pkbench_analysis.errors import Unsupported
from pkbench_analysis.render.layouts.pages import arranged, group_title, own_group
from pkbench_analysis.rows.declarations import MACHINE_KEYS
from pkbench_analysis.rows.result import Result, machine_values
from pkbench_analysis.rows.slices import Slice, one_slice
from pkbench_analysis.rows.wording import listing
from pkbench_analysis.studies.compare import naming

LARGER = "Larger I-cache"
_RESHAPED = "Larger, with other ways"
SCRATCHPAD = "Scratchpad"
PREFETCH = "Prefetch"
# The key that adds each mechanism.
_MECHANISMS = {
    "icache.prefetch": PREFETCH,
    "icache.victim_lines": "Victim cache",
    "l2.bytes": "L2",
    "scratchpad.bytes": SCRATCHPAD,
}
KINDS = (LARGER, _RESHAPED, *_MECHANISMS.values())
_VARIED = (
    *("icache_bytes", "icache.ways", *_MECHANISMS),
    *(key for key, each in MACHINE_KEYS.items() if _MECHANISMS.keys() & set(each.needs)),
)
# Areas this close are the same area, for CACTI is not that precise.
SLACK_PERCENT = 2
_LEAST_MECHANISMS = 3
_NEEDS = "several cures for instruction stalls on one machine, as from `pkbench sweep designs`"


@dataclass(frozen=True)
class Gain:
    """Geometric means over the baseline's, and the mean share of time that I-stalls still take."""

    time: float
    energy: float
    stall_percent: float


@dataclass(frozen=True)
class Cure:
    """`gains` are by group of workloads."""

    kind: str
    title: str
    added_mm2: float
    gains: Mapping[str, Gain]


@dataclass(frozen=True)
class Study:
    baseline: Cure
    cures: Sequence[Cure]
    notes: Sequence[str]
    left_out: Sequence[str]

    @property
    def groups(self) -> list[str]:
        return list(self.baseline.gains)

    @property
    def budgets(self) -> list[Cure]:
        return [cure for cure in self.cures if cure.kind == LARGER]

    def fitting(self, budget: Cure) -> list[Cure]:
        most = budget.added_mm2 * (1 + SLACK_PERCENT / 100)
        return [cure for cure in self.cures if cure.added_mm2 <= most]

    def within(self, budget: Cure, group: str) -> list[Cure]:
        """The fastest of each kind that takes no more area than this, the fastest first."""
        best: dict[str, Cure] = {}
        for cure in sorted(self.fitting(budget), key=lambda cure: cure.gains[group].time):
            best.setdefault(cure.kind, cure)
        return list(best.values())


def study(rows: Sequence[Result]) -> Study:
    if len(_MECHANISMS.keys() & machine_values(rows)) < _LEAST_MECHANISMS:
        raise Unsupported(f"needs {_NEEDS}")
    found = one_slice(rows, _VARIED, usable=lambda each: bool(_base_bytes(each)), needs=_NEEDS)
    base_bytes = _base_bytes(found)
    points: dict[tuple[object, ...], dict[str, Result]] = {}
    for row in sorted(found.rows, key=lambda row: row.run_id):
        if _kind(row, base_bytes) is not None:
            points.setdefault(tuple(map(row.value, _VARIED)), {})[row.workload] = row
    machines = [(_kind(_first(own), base_bytes) or "", own) for own in points.values()]
    base = next((own for kind, own in machines if not kind), {})
    added = [own for kind, own in machines if kind in _MECHANISMS.values()]
    # Another sweep may have tried a mechanism on other workloads, which must not empty the means.
    usual = Counter(frozenset(own.keys() & base) for own in added).most_common(1)[0][0]
    names = [row.workload for row in arranged(found.workloads) if row.workload in usual]
    whole = [(kind, own) for kind, own in machines if own.keys() >= usual]
    shown = [own[name] for _, own in whole for name in names]
    if reasons := energy.why_missing(shown, ["energy_uj"]):
        raise Unsupported(f"needs every design's energy. {' '.join(reasons)}")
    if not names or LARGER not in dict(whole):
        raise Unsupported(f"needs {_NEEDS}")
    groups: dict[str, list[str]] = {}
    for name in names:
        groups.setdefault(_group(base[name]), []).append(name)
    cures = sorted(
        (_cure(kind, own, base, groups) for kind, own in whole if kind),
        key=lambda cure: (KINDS.index(cure.kind), cure.added_mm2, cure.title),
    )
    baseline = replace(found, rows=tuple(base[name] for name in names))
    baseline = replace(baseline, fixed={**found.fixed, "icache_bytes": base_bytes})
    notes = [
        "Each point adds one cure to the baseline, and is a geometric mean.",
        *(f"{title}: {listing(own, 8)}." for title, own in groups.items()),
        f"Baseline: {_amount(base[names[0]], energy.AREA):.3f} mm².",
        *baseline.notes,
        *energy.assumptions(shown, ["energy_uj"]),
    ]
    if SCRATCHPAD in dict(whole):
        notes.append("The scratchpad is filled beforehand, for each workload, at no cost.")
    if lacking := sorted({name for own in added for name in own} - usual):
        notes.append(f"Left out of every mean, for lack of a point: {listing(lacking)}.")
    dropped = len(machines) - len(whole)
    partial = [f"leaves out {dropped} of the designs, which lack some workload"] * bool(dropped)
    return Study(_cure("", base, base, groups), cures, notes, (*found.left_out, *partial))


def _first(own: Mapping[str, Result]) -> Result:
    return next(iter(own.values()))


def _mechanisms(row: Result) -> list[str]:
    return [kind for key, kind in _MECHANISMS.items() if key in row.machine]


def _base_bytes(found: Slice) -> int:
    """The size of I-cache to which the most mechanisms were added, or 0 if they are too few."""
    tried = {(row.icache_bytes, kind) for row in found.rows for kind in _mechanisms(row)}
    counts = Counter(size for size, _ in sorted(tried))
    return next((size for size, n in counts.most_common(1) if n >= _LEAST_MECHANISMS), 0)


def _kind(row: Result, base_bytes: int) -> str | None:
    """Empty for the baseline, and None for a machine that is not it with one cure."""
    mechanisms, reshaped = _mechanisms(row), "icache.ways" in row.machine
    if row.icache_bytes > base_bytes and not mechanisms:
        return _RESHAPED if reshaped else LARGER
    if row.icache_bytes == base_bytes and len(mechanisms) < 2 and not reshaped:
        return "".join(mechanisms)
    return None


def _group(row: Result) -> str:
    is_lattice = row.workload.startswith(("ml-kem", "ml-dsa")) and own_group(row) is None
    return "Post-quantum" if is_lattice else group_title(row)


def _amount(row: Result, key: str) -> float:
    return row.cycles if key == "cycles" else energy.value(row, key) or 0


def _cure(
    kind: str,
    own: Mapping[str, Result],
    base: Mapping[str, Result],
    groups: Mapping[str, Sequence[str]],
) -> Cure:
    def ratio(key: str, names: Sequence[str]) -> float:
        return geometric_mean(_amount(own[n], key) / _amount(base[n], key) for n in names)

    gains = {
        title: Gain(
            ratio("cycles", names),
            ratio("energy_uj", names),
            fmean(100 * own[n].stall_icache / own[n].cycles for n in names),
        )
        for title, names in groups.items()
    }
    row, plain = _first(own), _first(base)
    title = naming.title(naming.changes(plain, [row], ())[0]) if kind else "Baseline"
    # `4 KB L2, 4-way L2` names its cache twice.
    title = re.sub(r"(L2|I-cache), (.*) \1$", r"\2 \1", title)
    return Cure(kind, title, _amount(row, energy.AREA) - _amount(plain, energy.AREA), gains)
