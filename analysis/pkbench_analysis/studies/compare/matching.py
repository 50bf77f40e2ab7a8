"""Finding the baseline among some rows, and the designs that may be set against it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from pkbench_analysis.errors import AnalysisError, Unsupported
from pkbench_analysis.rows.declarations import MACHINE_KEYS
from pkbench_analysis.rows.parts import target_of
from pkbench_analysis.rows.result import SIZE_KEYS, Result, Value, machine_values
from pkbench_analysis.rows.selection import Condition, resolve_key
from pkbench_analysis.rows.slices import RUN_KEYS, Slice, one_slice, value_order
from pkbench_analysis.rows.wording import listing, value_text

# The stored machine keys of one design, and any run key that the baseline names.
Settings = frozenset[tuple[str, Value]]

_OF_THE_MACHINE = ("l1", "icache_ways", "dcache_ways", "miss_penalty_cycles", "machine_id")
# A machine of another target is a design only if the baseline has one of these.
_OF_THE_CORE = {"machine_name", "machine_id", "core.model"}
# Large caches hardly miss, which would hide what a design gains.
_TELLING_SIZES = dict.fromkeys(SIZE_KEYS, 4096)


@dataclass(frozen=True)
class Matched:
    """Each design's rows by workload. `found.fixed` has the conditions of the baseline."""

    found: Slice
    baseline: Mapping[str, Result]
    designs: Sequence[Mapping[str, Result]]
    run_keys: Sequence[str]


def match(rows: Sequence[Result], baseline: Sequence[Condition]) -> Matched:
    """The baseline is the plainest machine with these values, and every other one is a design.

    A key that the baseline leaves open, such as a latency that was swept too, is held at one value.
    """
    wanted = _wanted(rows, baseline)
    rows = list(rows)
    fitting = rows
    for key, value in wanted.items():
        fitting = _having(fitting, key, value)
    if not wanted.keys() & _OF_THE_CORE:
        targets = {target_of(row.machine) for row in fitting}
        rows = [row for row in rows if target_of(row.machine) in targets]
    fits = set(map(_point, fitting))
    run_keys = [key for key in (*RUN_KEYS, "machine_name") if key in wanted]
    held = [k for k, seen in machine_values(fitting).items() if len(seen) > 1 and _is_basic(k)]
    vary = {*machine_values(rows), *run_keys} - set(held)

    def settings(row: Result) -> Settings:
        values = {key: value for key, value in row.machine.items() if key != "machine_name"}
        return frozenset((values | {key: row.value(key) for key in run_keys}).items())

    def is_usable(found: Slice, *, in_named_key: bool) -> bool:
        names = {row.workload for row in found.rows if _point(row) in fits}
        own = [row for row in found.rows if row.workload in names]
        if in_named_key:
            return any(_point(row) not in fits for row in own)
        return len({(row.workload, settings(row)) for row in own}) > len(names)

    def best(*, in_named_key: bool) -> Slice:
        return one_slice(
            rows,
            vary,
            prefer=_TELLING_SIZES,
            usable=lambda found: is_usable(found, in_named_key=in_named_key),
            needs="a workload that was swept on the baseline and on another design"
            + (f", with the same {listing(held)} (or name those too)" if held else ""),
        )

    try:
        found = best(in_named_key=True)
    except Unsupported:
        found = best(in_named_key=False)
    points: dict[Settings, dict[str, Result]] = {}
    for row in sorted(found.rows, key=lambda row: row.run_id):
        points.setdefault(settings(row), {})[row.workload] = row
    chosen = _plainest({settings(row) for row in found.rows if _point(row) in fits})
    own = points.pop(chosen)
    sample = next(iter(own.values()))
    fixed = {**found.fixed, **sample.machine, **{key: sample.value(key) for key in run_keys}}
    notes = [note for note in found.left_out if not any(f"uses {key}=" in note for key in held)]
    if held:
        values = [f"{key} at {value_text(key, sample.value(key))}" for key in held]
        notes.append(f"holds {listing(values)} (name a key in --baseline to compare its values)")
    found = replace(found, fixed=fixed, left_out=tuple(notes))
    return Matched(found, own, list(points.values()), run_keys)


def _point(row: Result) -> tuple[Value, ...]:
    return (row.machine_json, row.backend, row.region, row.build, row.variant, row.seed)


def _is_basic(key: str) -> bool:
    """Whether every machine has the key. The others add a mechanism to the plain machine."""
    return key in MACHINE_KEYS and not MACHINE_KEYS[key].optional


def _wanted(rows: Sequence[Result], baseline: Sequence[Condition]) -> dict[str, str]:
    if not baseline:
        raise AnalysisError("name the baseline by its values, like --baseline l2.bytes=0")
    settable = {*RUN_KEYS, *_OF_THE_MACHINE, *MACHINE_KEYS, *machine_values(rows)}
    wanted: dict[str, str] = {}
    for each in baseline:
        key, value = resolve_key(each.key, rows), each.values[0].strip().lower()
        if key not in settable:
            raise AnalysisError(
                f"{key} is not something that a sweep sets, so it cannot name a baseline; give a "
                f"machine key such as l2.bytes, or machine, {', '.join(RUN_KEYS)}"
            )
        if each.relation != "=" or len(each.values) > 1 or wanted.setdefault(key, value) != value:
            raise AnalysisError(f"the baseline is one design, so give {key} one value, with =")
    return wanted


def _having(rows: Sequence[Result], key: str, typed: str) -> list[Result]:
    if kept := [row for row in rows if str(row.value(key)).lower() == typed]:
        return kept
    values = sorted({row.value(key) for row in rows}, key=value_order)
    shown = value_text(key, int(typed)) if typed.isdecimal() else typed
    raise AnalysisError(
        f"no selected row has the baseline's {key} = {shown}; "
        f"they have {listing([value_text(key, value) for value in values], 12)}"
    )


def _plainest(fitting: Collection[Settings]) -> Settings:
    plain = [each for each in fitting if not any(other < each for other in fitting)]
    if len(plain) > 1:
        keys = {key for key, _ in frozenset.union(*plain) - frozenset.intersection(*plain)}
        raise AnalysisError(
            f"the baseline fits {len(plain)} machines, which differ in {listing(sorted(keys))}; "
            "name one of them with --baseline, or choose with --where"
        )
    return plain[0]
