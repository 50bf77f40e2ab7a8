"""Each cure for instruction stalls that was added to one machine, with its area and its gains."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean, geometric_mean

from pkbench_analysis.energy import metrics as energy
from pkbench_analysis.energy.plugins import names as plugin_names
from pkbench_analysis.energy.unknown import changes_unpriced_area, plugins
from pkbench_analysis.errors import Unsupported
from pkbench_analysis.render.layouts.pages import arranged, group_title, own_group
from pkbench_analysis.rows.declarations import MACHINE_KEYS
from pkbench_analysis.rows.last_swept import blaming, last_swept
from pkbench_analysis.rows.mechanisms import prefetch_notes, scratchpad_notes
from pkbench_analysis.rows.pairing import Seeded, over_workloads, ratio_of
from pkbench_analysis.rows.result import Result, Value, machine_values
from pkbench_analysis.rows.seeds import WHISKERS, Spread, has_spread
from pkbench_analysis.rows.slices import Slice, one_slice
from pkbench_analysis.rows.wording import counted, listing, natural_key
from pkbench_analysis.studies.compare import naming

LARGER = "Larger I-cache"
_RESHAPED = "Larger, with other ways"
_POLICY = "Replacement policy"
# The key that adds each mechanism.
_MECHANISMS = {
    "icache.prefetch": "Prefetch",
    "icache.victim_lines": "Victim cache",
    "l2.bytes": "L2",
    "scratchpad.bytes": "Scratchpad",
}
_KINDS = (LARGER, _RESHAPED, *_MECHANISMS.values(), _POLICY)
_VARIED = (
    *("icache_bytes", "icache.ways", "replacement", "icache.replacement", *_MECHANISMS),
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
    energy: float | None
    stall_percent: float
    # Of `time` and of `energy`, over the seeds.
    spreads: Mapping[str, Spread | None]


@dataclass(frozen=True)
class Cure:
    """`gains` are by group of workloads. Each plug-in is a kind of its own."""

    kind: str
    title: str
    added_mm2: float | None
    gains: Mapping[str, Gain]


@dataclass(frozen=True)
class Study:
    baseline: Cure
    cures: Sequence[Cure]
    notes: Sequence[str]
    left_out: Sequence[str]
    rows: Sequence[Result]

    @property
    def groups(self) -> list[str]:
        return list(self.baseline.gains)

    @property
    def budgets(self) -> list[Cure]:
        return [cure for cure in self.cures if cure.kind == LARGER]

    @property
    def kinds(self) -> list[str]:
        """Ours come first, present or not, so that each keeps its marker."""
        return list(dict.fromkeys([*_KINDS, *(cure.kind for cure in self.cures)]))

    @property
    def unpriced(self) -> list[Cure]:
        """The cures whose area is not known. They are in no budget."""
        return [cure for cure in self.cures if cure.added_mm2 is None]

    def fitting(self, budget: Cure) -> list[Cure]:
        most = (budget.added_mm2 or 0) * (1 + SLACK_PERCENT / 100)
        return [c for c in self.cures if c.added_mm2 is not None and c.added_mm2 <= most]

    def within(self, budget: Cure, group: str) -> list[Cure]:
        """The fastest of each kind that takes no more area than this, the fastest first."""
        best: dict[str, Cure] = {}
        for cure in sorted(self.fitting(budget), key=lambda cure: cure.gains[group].time):
            best.setdefault(cure.kind, cure)
        return list(best.values())


def study(rows: Sequence[Result]) -> Study:
    if len(_MECHANISMS.keys() & machine_values(rows)) < _LEAST_MECHANISMS:
        raise Unsupported(f"needs {_NEEDS}")
    rows, outdated = last_swept(rows)
    # Each setting of a plug-in's parameters is a cure, so that none is held at one value.
    varied = [*_VARIED, *(k for k in machine_values(rows) if "." in k and k not in MACHINE_KEYS)]
    with blaming(outdated):
        found = one_slice(rows, varied, usable=lambda each: bool(_base_of(each)), needs=_NEEDS)
    found = found.also_without(outdated)
    with blaming(found.outdated):
        return _study(found)


def _study(found: Slice) -> Study:
    if not (shape := _base_of(found)):
        raise Unsupported(f"needs {_NEEDS}")
    points: dict[str, dict[str, Result]] = {}
    for row in sorted(found.rows, key=lambda row: row.run_id):
        points.setdefault(row.machine_id, {})[row.workload] = row
    kinds = [(_kind(_first(own), shape), own) for own in points.values()]
    machines = [(kind, own) for kind, own in kinds if kind is not None]
    base = next((own for kind, own in machines if not kind), {})
    added = [own for kind, own in machines if kind in _MECHANISMS.values()]
    # Another sweep may have tried a mechanism on other workloads, which must not empty the means.
    usual = Counter(frozenset(own.keys() & base) for own in added).most_common(1)[0][0]
    names = [row.workload for row in arranged(found.workloads) if row.workload in usual]
    whole = [(kind, own) for kind, own in machines if own.keys() >= usual]
    shown = [own[name] for _, own in whole for name in names]
    if reasons := energy.why_missing([row for row in shown if not plugins(row)], ["energy_uj"]):
        raise Unsupported(f"needs every design's energy. {' '.join(reasons)}")
    if not names or LARGER not in dict(whole):
        raise Unsupported(f"needs {_NEEDS}")
    if reasons := energy.why_missing(base.values(), ["energy_uj", energy.AREA]):
        raise Unsupported(f"needs the baseline's energy and area. {' '.join(reasons)}")
    groups: dict[str, list[str]] = {}
    for name in names:
        groups.setdefault(_group(base[name]), []).append(name)
    whole.sort(key=lambda pair: _KINDS.index(pair[0]) if pair[0] else 0)
    cures = [_cure(kind, own, base, groups) for kind, own in whole if kind]
    order = list(dict.fromkeys(cure.kind for cure in cures))
    cures.sort(key=lambda c: (order.index(c.kind), c.added_mm2 or 0, natural_key(c.title)))
    baseline = replace(found, rows=tuple(base[name] for name in names))
    baseline = replace(baseline, fixed={**found.fixed, **_first(base).machine})
    notes = [
        "Each point adds one cure to the baseline, and is a geometric mean.",
        *(f"{title}: {listing(own, 8)}." for title, own in groups.items()),
        f"Baseline: {energy.value(_first(base), energy.AREA):.3f} mm².",
        *baseline.notes,
        *[WHISKERS] * any(map(has_spread, shown)),
        *energy.assumptions(shown, ["energy_uj"]),
        *scratchpad_notes(shown),
        *prefetch_notes(shown),
    ]
    if lacking := sorted({name for _, own in machines for name in own} - usual):
        notes.append(f"Left out of every mean, for lack of a point: {listing(lacking)}.")
    left_out = [
        *found.left_out,
        *_leaves_out(
            [own for kind, own in kinds if kind is None], base, "not the baseline with one cure"
        ),
        *_leaves_out(
            [own for _, own in machines if not own.keys() >= usual], base, "lacking some workload"
        ),
    ]
    return Study(_cure("", base, base, groups), cures, notes, left_out, shown)


def _leaves_out(
    designs: Sequence[Mapping[str, Result]], base: Mapping[str, Result], why: str
) -> list[str]:
    titles = [f"({_title(_first(own), _first(base))})" for own in designs]
    return [f"leaves out {counted(len(titles), 'design')} as {why}: {listing(titles, 3)}"] * bool(
        titles
    )


def _first(own: Mapping[str, Result]) -> Result:
    return next(iter(own.values()))


def _mechanisms(row: Result) -> list[str]:
    return [kind for key, kind in _MECHANISMS.items() if key in row.machine]


def _shape(row: Result) -> tuple[int, Value]:
    return row.icache_bytes, row.value("icache.replacement")


def _base_of(found: Slice) -> tuple[int, Value] | None:
    """The I-cache's size and policy to which the most mechanisms were added, if they are enough."""
    tried = {(_shape(row), kind) for row in found.rows for kind in _mechanisms(row)}
    usual = MACHINE_KEYS["replacement"].usual
    counts = Counter(shape for shape, _ in tried)
    best = min(counts, key=lambda s: (-counts[s], s[1] != usual, s[0], str(s[1])), default=None)
    return best if best and counts[best] >= _LEAST_MECHANISMS else None


def _kind(row: Result, base: tuple[int, Value]) -> str | None:
    """Empty for the baseline, and None for a machine that is not it with one cure."""
    (size, policy), reshaped = _shape(row), "icache.ways" in row.machine
    cures = _mechanisms(row) + [_POLICY] * (policy != base[1])
    # The D-cache's policy alone is no cure for instruction stalls.
    if policy == base[1] != row.value("dcache.replacement") and "icache.replacement" in row.machine:
        return None
    if size > base[0] and not cures:
        return _RESHAPED if reshaped else LARGER
    return "".join(cures) if size == base[0] and len(cures) < 2 and not reshaped else None


def _group(row: Result) -> str:
    is_lattice = row.workload.startswith(("ml-kem", "ml-dsa")) and own_group(row) is None
    return "Post-quantum" if is_lattice else group_title(row)


def _title(row: Result, plain: Result) -> str:
    title = naming.title(naming.changes(plain, [row], ())[0])
    # `4 KB L2, 4-way L2` names its cache twice.
    return re.sub(r"(L2|I-cache), (.*) \1$", r"\2 \1", title)


def _added_mm2(row: Result, plain: Result) -> float | None:
    area = energy.value(row, energy.AREA)
    if area is None or any(map(changes_unpriced_area, naming.changes(plain, [row], ())[0])):
        return None
    return area - (energy.value(plain, energy.AREA) or 0)


def _cure(
    kind: str,
    own: Mapping[str, Result],
    base: Mapping[str, Result],
    groups: Mapping[str, Sequence[str]],
) -> Cure:
    row, plain = _first(own), _first(base)

    def gain(names: Sequence[str]) -> Gain:
        def mean_ratio(key: str) -> Seeded:
            return over_workloads([ratio_of(own[n], base[n], key) for n in names], geometric_mean)

        time, used = mean_ratio("cycles"), None if plugins(row) else mean_ratio("energy_uj")
        stalls = fmean(100 * own[n].memory_stalls[0] / own[n].cycles for n in names)
        spreads = {"time": time.spread, "energy": used.spread if used else None}
        return Gain(time.mean, used.mean if used else None, stalls, spreads)

    gains = {title: gain(names) for title, names in groups.items()}
    if not kind:
        return Cure(kind, "Baseline", 0, gains)
    kind = " and ".join(plugin_names(row)) or kind
    return Cure(kind, _title(row, plain), _added_mm2(row, plain), gains)
