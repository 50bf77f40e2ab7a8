"""Finding the baseline among some rows, and the designs that may be set against it."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import TypeVar

from pkbench_analysis.errors import AnalysisError, Unsupported
from pkbench_analysis.rows.declarations import MACHINE_KEYS
from pkbench_analysis.rows.last_swept import on_machines
from pkbench_analysis.rows.parts import applies, target_of
from pkbench_analysis.rows.result import (
    BOTH_CACHES,
    PROGRAM_KEYS,
    SIZE_KEYS,
    Result,
    Value,
    flattened,
    machine_values,
    sampled,
)
from pkbench_analysis.rows.selection import Condition, resolve_key
from pkbench_analysis.rows.slices import (
    DEFAULTS,
    RUN_KEYS,
    USUAL_MACHINE,
    Slice,
    one_slice,
    value_order,
)
from pkbench_analysis.rows.stored import StoredRows
from pkbench_analysis.rows.views import equal_caches
from pkbench_analysis.rows.wording import listing, value_text
from pkbench_analysis.studies.compare.against import Against

Answer = TypeVar("Answer")
# The stored machine keys of one design, and any run key that the baseline names.
Settings = frozenset[tuple[str, Value]]
# One design's rows, by the value of the key that it is drawn against, and then by workload. The
# value is None if there is no such key, or the design has no use for it.
Line = dict[Value, dict[str, Result]]

_OF_THE_MACHINE = ("l1", "icache_ways", "dcache_ways", "miss_penalty_cycles", "machine_id")
# A machine of another target is a design only if the baseline has one of these.
_OF_THE_CORE = {"machine_name", "machine_id", "core.model"}
# Large caches hardly miss, which would hide what a design gains.
_TELLING_SIZES = dict.fromkeys(SIZE_KEYS, 4096)
_POINT = attrgetter("machine_json", *RUN_KEYS)


@dataclass(frozen=True)
class Matched:
    """`found.fixed` has the conditions of the baseline.

    A baseline that names the very key that is swept stays at that value. `moved` is then the same
    machine at every value.
    """

    found: Slice
    baseline: Line
    designs: Sequence[Line]
    run_keys: Sequence[str]
    unnamed: Collection[str] = ()
    moved: Line | None = None


def match(rows: Sequence[Result], baseline: Sequence[Condition], against: Against) -> Matched:
    """The baseline is the plainest machine with these values, and every other one is a design.

    A key that the baseline leaves open, such as a latency that was swept too, is held at one value,
    unless it is the one that the designs are drawn against.
    """
    wanted = _wanted(rows, baseline)
    fitting = rows = equal_caches(rows) if against.key == "l1" else rows
    for key, value in wanted.items():
        fitting = _having(fitting, key, value)
    if not wanted.keys() & _OF_THE_CORE:
        targets = {target_of(row.machine).name for row in sampled(fitting)}
        rows = on_machines(rows, lambda machine: target_of(machine).name in targets)
    run_keys = [key for key in (*RUN_KEYS, "machine_name") if key in wanted]
    open_keys = [key for key, seen in machine_values(fitting).items() if len(seen) > 1]
    held = [key for key in open_keys if _is_basic(key) and key not in against.keys]
    vary = {*machine_values(rows), *run_keys, *against.keys} - set(held)
    fits = _by_point(lambda row: all(_is(row.value(key), each) for key, each in wanted.items()))
    settings = _by_point(lambda row: _settings(row, run_keys, against.keys))

    def is_usable(found: Slice, *, in_named_key: bool) -> bool:
        names = {row.workload for row in found.rows if fits(row)}
        own = [row for row in found.rows if row.workload in names]
        if against.key and len({against.place(row) for row in own} - {None}) < 2:
            return False
        if in_named_key:
            return not all(map(fits, own))
        return len({(row.workload, settings(row)) for row in own}) > len(names)

    def best(*, in_named_key: bool) -> Slice:
        return one_slice(
            rows,
            vary,
            prefer=_TELLING_SIZES,
            usable=lambda found: is_usable(found, in_named_key=in_named_key),
            needs="a workload that was swept on the baseline and on another design"
            + (f", at two or more values of {against.key}" if against.key else "")
            + (f", with the same {listing(held)} (or name those too)" if held else ""),
        )

    try:
        found = best(in_named_key=True)
    except Unsupported:
        found = best(in_named_key=False)
    unnamed = against.with_followers(found.rows)
    design_of = _by_point(lambda row: _settings(row, run_keys, unnamed))
    lines = _lines(found.rows, design_of, against)
    chosen = _plainest({design_of(row) for row in found.rows if fits(row)})
    own, moved = lines.pop(chosen), None
    if against.is_among(wanted):
        staying = {n: row for at in own.values() for n, row in at.items() if fits(row)}
        own, moved = {None: staying}, own
    found = _of_baseline(found, own, run_keys, held, () if moved else unnamed)
    return Matched(found, own, list(lines.values()), run_keys, unnamed, moved)


def match_all(rows: Sequence[Result]) -> Matched:
    """Every machine and program variant is a design, and the most usual, smallest is the baseline.

    The memory's latency is no choice of a designer's, so it is held.
    """
    latencies = machine_values(rows).get("mem_latency", set()) - {None}
    usual = DEFAULTS["mem_latency"]
    latency = usual if usual in latencies else min(latencies, key=value_order, default=None)
    if isinstance(rows, StoredRows):
        rows = rows.on_machines(
            lambda each: (
                each.mem_latency == latency or not applies("mem_latency", flattened(each.shape))
            )
        )
    else:
        rows = [row for row in rows if row.machine.get("mem_latency") in (latency, None)]
    design_of = _by_point(lambda row: _settings(row, PROGRAM_KEYS, ()))
    found = one_slice(
        rows,
        {*machine_values(rows), *PROGRAM_KEYS},
        usable=lambda found: len(found.rows) > len({row.workload for row in found.rows}),
        needs="a workload that was swept on two or more designs",
    )
    lines = _lines(found.rows, design_of, Against())

    def oddness(design: Settings) -> tuple[object, ...]:
        row = sample_of(lines[design])
        unusual = sum(row.value(key) != DEFAULTS[key] for key in (*USUAL_MACHINE, *PROGRAM_KEYS))
        size = row.icache_bytes + row.dcache_bytes
        return (-len(lines[design][None]), unusual, len(design), size, row.machine_id)

    own = lines.pop(min(lines, key=oddness))
    found = _of_baseline(found, own, PROGRAM_KEYS, (), ())
    if len(latencies) > 1:
        held = f"holds mem_latency at {latency} (choose another with --where)"
        found = replace(found, left_out=(*found.left_out, held))
    return Matched(found, own, list(lines.values()), PROGRAM_KEYS)


def sample_of(line: Line) -> Result:
    """A row at the line's last value, where a part that is absent at zero is present."""
    return next(iter(line[max(line, key=value_order)].values()))


def _by_point(work: Callable[[Result], Answer]) -> Callable[[Result], Answer]:
    """Does the work once for all the workloads of a point."""
    known: dict[object, Answer] = {}

    def remembering(row: Result) -> Answer:
        if (point := _POINT(row)) not in known:
            known[point] = work(row)
        return known[point]

    return remembering


def _settings(row: Result, run_keys: Sequence[str], but: Collection[str]) -> Settings:
    values = {key: value for key, value in row.machine.items() if key != "machine_name"}
    values |= {key: row.value(key) for key in run_keys}
    return frozenset(each for each in values.items() if each[0] not in but)


def _lines(
    rows: Sequence[Result], design_of: Callable[[Result], Settings], against: Against
) -> dict[Settings, Line]:
    lines: dict[Settings, Line] = {}
    place = _by_point(against.place)
    for row in sorted(rows, key=attrgetter("run_id")):
        lines.setdefault(design_of(row), {}).setdefault(place(row), {})[row.workload] = row
    return lines


def _of_baseline(
    found: Slice, own: Line, run_keys: Sequence[str], held: Sequence[str], swept: Collection[str]
) -> Slice:
    sample = sample_of(own)
    fixed = {**found.fixed, **sample.machine, **{key: sample.value(key) for key in run_keys}}
    notes = [note for note in found.left_out if not any(f"uses {key}=" in note for key in held)]
    if held:
        values = [f"{key} at {value_text(key, sample.value(key))}" for key in held]
        notes.append(f"holds {listing(values)} (name a key in --baseline to compare its values)")
    fixed = {key: value for key, value in fixed.items() if key not in swept}
    return replace(found, fixed=fixed, left_out=tuple(notes))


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


def _is(value: Value, typed: str) -> bool:
    return str(value).lower() == typed


def _having(rows: Sequence[Result], key: str, typed: str) -> Sequence[Result]:
    kept: Sequence[Result]
    if isinstance(rows, StoredRows):
        kept = rows.where(f"l1.{key}" if key in BOTH_CACHES else key, lambda v: _is(v, typed))
    else:
        kept = [row for row in rows if _is(row.value(key), typed)]
    if kept:
        return kept
    values = sorted({row.value(key) for row in sampled(rows)}, key=value_order)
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
