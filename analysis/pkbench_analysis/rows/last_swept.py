"""Keeping to the version of each program and plug-in that was swept last.

A sweep replaces only its own points, so a database can hold others from before an edit. A figure
of both would show the edit as the effect of whatever was swept.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from operator import attrgetter
from typing import Any

from pkbench_analysis.errors import AnalysisError
from pkbench_analysis.rows.result import PROGRAM_KEYS, Result, flattened, sampled
from pkbench_analysis.rows.stored import StoredRows
from pkbench_analysis.rows.versions import Tool, Version, changed_workloads, one_version, tools_of
from pkbench_analysis.rows.wording import listing, natural_key

SOURCE = ".source"
_RUN = attrgetter("workload", "build", "variant", "region", "seed", "backend")
_TOOLS = attrgetter(
    "backend", "backend_version", "build", "cflags", "compiler", "libraries", *PROGRAM_KEYS
)
_VERSION = attrgetter(*Version._fields)

# The rows that are kept, and the names of what the others had another version of.
Kept = tuple[Sequence[Result], tuple[str, ...]]


def last_swept(rows: Sequence[Result], vary: Collection[str] = ()) -> Kept:
    """A plug-in keeps all of its versions if `vary` has its key NAME.source."""
    rows, programs = _last_programs(rows)
    rows, plugins = _last_plugins(rows, vary)
    return rows, (*programs, *plugins)


def last_tools(rows: Sequence[Result]) -> Kept:
    """The rows from the last version of the simulator, of each compiler and of each library.

    Otherwise an upgrade between two sweeps would pass for a difference between their workloads.
    It is for the rows of one figure, since an upgrade must not hide whole earlier experiments.
    """
    if len(set(map(_TOOLS, rows))) < 2:
        return rows, ()
    newest = {_TOOLS(row): row for row in sorted(rows, key=attrgetter("run_id"))}
    last: dict[Tool, str] = {}
    kept, outdated = set(), set()
    for made_by, row in sorted(newest.items(), key=lambda item: -item[1].run_id):
        tools = tools_of(row)
        if stale := {tool.name for tool, own in tools.items() if last.get(tool, own) != own}:
            outdated |= {"the simulator" if name.endswith(" backend") else name for name in stale}
        else:
            last |= tools
            kept.add(made_by)
    return [row for row in rows if _TOOLS(row) in kept], tuple(sorted(outdated))


def left_out_text(outdated: Sequence[str]) -> tuple[str, ...]:
    """For a slice's `left_out`."""
    names = listing(outdated, 3, "or")
    text = f"leaves out rows from another version of {names}; sweep those points again"
    return (text,) * bool(outdated)


@contextmanager
def blaming(outdated: Sequence[str]) -> Iterator[None]:
    """An error meanwhile also says that rows were left out, which may be its whole cause."""
    try:
        yield
    except AnalysisError as error:
        if not outdated:
            raise
        raise type(error)(f"{error}. It {left_out_text(outdated)[0]}") from error


def _last_programs(rows: Sequence[Result]) -> Kept:
    changed = changed_workloads(sampled(rows))
    if not changed:
        return rows, ()
    versions: dict[str, list[Version]] = {name: [] for name in changed}
    latest_first = sorted(sampled(rows), key=lambda row: (bool(row.old_program), -row.run_id))
    for each in map(Version._make, dict.fromkeys(map(_VERSION, latest_first))):
        if each.workload in versions and one_version([*versions[each.workload], each]):
            versions[each.workload].append(each)
    kept = {each for own in versions.values() for each in own}

    def keep(row: Result) -> bool:
        return row.workload not in versions or _VERSION(row) in kept

    rows = rows.of_programs(keep) if isinstance(rows, StoredRows) else list(filter(keep, rows))
    return rows, tuple(sorted(changed, key=natural_key))


def _last_plugins(rows: Sequence[Result], vary: Collection[str]) -> Kept:
    """Rows that are all of an edited plug-in were asked for by the user, and so are kept."""
    plugged = [row for row in sampled(rows) if '"source":' in row.machine_json]
    sources: dict[str, list[Result]] = defaultdict(list)
    for row in plugged:
        for key in row.machine:
            if key.endswith(SOURCE) and key not in vary:
                sources[key].append(row)
    any_current = any(not row.old_plugin for row in sampled(rows)) if sources else False
    last = {}
    for key, own in sources.items():
        newest = max(own, key=lambda row: (not row.old_plugin, row.run_id))
        last[key] = None if newest.old_plugin and any_current else newest.machine[key]
    edited = [key for key, own in sources.items() if any(r.machine[key] != last[key] for r in own)]
    kept = rows
    if edited:
        kept = on_machines(rows, lambda keys: all(keys.get(k) in (None, last[k]) for k in edited))
    # Once every point has been swept again, nothing is missing, and so there is nothing to say.
    missed = [key for key in edited if _points_with(rows, key) - _points_with(kept, key)]
    return kept, tuple(f"the plug-in {key.removesuffix(SOURCE)}" for key in missed)


def _points_with(rows: Sequence[Result], source: str) -> set[tuple[object, ...]]:
    """The points that use a plug-in, whatever its version."""
    return {
        (*_RUN(row), *(each for each in row.machine.items() if not each[0].endswith(SOURCE)))
        for row in on_machines(rows, lambda keys: source in keys)
    }


def on_machines(
    rows: Sequence[Result], keep: Callable[[Mapping[str, Any]], bool]
) -> Sequence[Result]:
    """It leaves stored rows unread, so `keep` may not look at a machine's sizes or latency."""
    if isinstance(rows, StoredRows):
        return rows.on_machines(lambda machine: keep(flattened(machine.shape)))
    return [row for row in rows if keep(row.machine)]
