"""The comparison with the RTL, as tables, and its verdict."""

from collections.abc import Sequence
from statistics import fmean

from pkbench.backends.rtl import cores
from pkbench.validate.rtl.comparing import Parting, Point
from pkbench.validate.rtl.points import L1S, NO_CACHES, OWN_CACHES
from pkbench_analysis.render.table import Column, Table
from pkbench_analysis.rows.result import Value

# The greatest mean and worst error, in per cent.
TARGETS = {NO_CACHES: (0.0, 0.0), L1S: (0.2, 1.0), OWN_CACHES: (0.3, 1.5)}
_POINT = (
    Column("machine", "Machine"),
    Column("workload", "Workload"),
    Column("settings", "Settings"),
)


def groups(points: Sequence[Point]) -> dict[tuple[str, str, str, str], list[Point]]:
    """By set, core, kind of memory and kind of program, so that no mean hides a few workloads."""
    grouped: dict[tuple[str, str, str, str], list[Point]] = {}
    for each in sorted(points, key=lambda each: not each.trial.held_out):
        trial = each.trial
        programs = "workloads" if trial.workload else "random"
        key = (_set(each), trial.core, each.memory.kind, programs)
        grouped.setdefault(key, []).append(each)
    return grouped


def passes(points: Sequence[Point]) -> bool:
    return all(map(_meets_target, groups(points).values()))


def summary(points: Sequence[Point]) -> Table:
    rows: list[list[Value]] = []
    for key, group in groups(points).items():
        errors = [each.error_percent for each in group if each.rtl]
        figures = [fmean(map(abs, errors)), max(errors, key=abs)] if errors else [None, None]
        equal = sum(not (each.differs or each.failure) for each in group)
        met = "yes" if _meets_target(group) else "NO"
        rows.append([*key, len(group), equal, *figures, met])
    columns = (
        *(Column(name.lower(), name) for name in ("Set", "Machine", "Memory", "Programs")),
        Column("points", "Points", ","),
        Column("equal", "Equal", ","),
        Column("mean_error_percent", "Mean", ".3f", "Error (%)"),
        Column("worst_error_percent", "Worst", "+.3f", "Error (%)"),
        Column("met", "Met"),
    )
    targets = ", and ".join(
        f"with {kind} {mean}% mean and {worst}% worst"
        for kind, (mean, worst) in TARGETS.items()
        if worst
    )
    pinned = dict.fromkeys(cores.described(each.trial.core).version for each in points)
    notes = [
        f"The targets: with {NO_CACHES} every count equal, {targets}.",
        f"The RTL is that of {', '.join(pinned)}, under {cores.verilator_version()}.",
    ]
    failed = [each for each in points if each.failure]
    if failed:
        core, name, _ = _named(failed[0])
        notes.append(f"{len(failed):,} failed, such as {name} on {core}: {failed[0].failure}")
    return Table("rtl", "Cycles against the RTL", columns, rows, notes)


def partings(found: Sequence[Parting]) -> Table:
    columns = (
        *_POINT,
        Column("instruction", "Instruction", ","),
        Column("address", "Address"),
        Column("encoding", "Encoding"),
        Column("difference", "Difference"),
    )
    rows: list[list[Value]] = [
        [*_named(each.point), each.number, f"0x{each.address:08x}", each.place, each.difference]
        for each in found
    ]
    notes = ["These are the shortest runs that differ. -w and --machine choose another."]
    return Table("rtl-differences", "Where the counts first part", columns, rows, notes)


def every_point(points: Sequence[Point]) -> Table:
    names = ["machine", "workload", "cycles", "rtl_cycles", "settings", "region", "set"]
    names += ["instructions", "rtl_instructions", "failure"]
    rows: list[list[Value]] = []
    for each in points:
        core, name, settings = _named(each)
        both = (each.engine, each.rtl)
        cycles = [side.cycles if side else None for side in both]
        instructions = [side.instructions if side else None for side in both]
        rows.append(
            [core, name, *cycles, settings, each.region, _set(each), *instructions, each.failure]
        )
    return Table("rtl-points", "Every point compared", [Column(n, n) for n in names], rows)


def _set(point: Point) -> str:
    return "held out" if point.trial.held_out else "calibration"


def _named(point: Point) -> tuple[str, str, str]:
    return point.trial.core, point.trial.name, str(point.memory)


def _meets_target(group: Sequence[Point]) -> bool:
    mean, worst = TARGETS[group[0].memory.kind]
    errors = [abs(each.error_percent) for each in group]
    is_close = fmean(errors) <= mean and max(errors) <= worst
    return is_close and not any(each.failure for each in group)
