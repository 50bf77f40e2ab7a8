"""The workloads that pkbench knows: those of the shipped suites and of users' manifests."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path

from pkbench.catalog.manifest import MANIFEST_NAME, load_manifest
from pkbench.catalog.workload import InputFile, LibraryUse, Workload
from pkbench.errors import PkbenchError
from pkbench.paths import BENCHMARKS
from pkbench.userfile import suggestion
from pkbench_analysis.rows.patterns import split_patterns

__all__ = ["InputFile", "LibraryUse", "Workload", "load_manifest", "select", "shipped", "stand_in"]

_STAND_INS = "mibench-like"


@cache
def shipped() -> tuple[Workload, ...]:
    """Every built-in workload."""
    return tuple(workload for path in _manifests() for workload in _suite(path))


def select(patterns: Sequence[str], manifests: Iterable[Path] = ()) -> list[Workload]:
    """The workloads whose name or suite matches a pattern, in any case, in the patterns' order.

    With no pattern, those of `manifests`, or if there are none, every built-in one.
    """
    paths = {path.resolve(): path for path in map(Path, manifests)}
    if patterns and not paths and (named := _shipped_called(patterns)):
        return named
    own = [_original(workload) for path in paths.values() for workload in load_manifest(path)]
    _check_suites(own)
    known = _by_name([*shipped(), *own])
    if not patterns:
        return own or list(known.values())
    chosen: dict[str, Workload] = {}
    for pattern in split_patterns(patterns, known):
        found = {name: workload for name, workload in known.items() if _matches(workload, pattern)}
        if not found:
            suites = {workload.info.suite: None for workload in known.values()}
            hint = suggestion(pattern, [*suites, *(w.info.name for w in known.values())])
            raise PkbenchError(f"no workload or suite matches {pattern!r}; {hint}")
        chosen |= found
    return list(chosen.values())


def stand_in(typed: str) -> str:
    """The name of the built-in stand-in that a user's original is to replace."""
    names = [workload.info.name for workload in shipped() if workload.info.suite == _STAND_INS]
    if (name := typed.strip().lower()) not in names:
        raise PkbenchError(f"{typed!r} is no stand-in to replace; {suggestion(typed, names)}")
    return name


def _manifests() -> list[Path]:
    return sorted(BENCHMARKS.glob(f"*/{MANIFEST_NAME}"))


@cache
def _suite(manifest: Path, called: frozenset[str] | None = None) -> tuple[Workload, ...]:
    return tuple(load_manifest(manifest, called))


def _shipped_called(names: Sequence[str]) -> list[Workload]:
    """Empty unless each is a workload's whole name. It expands no others, which is quicker."""
    wanted = dict.fromkeys(name.strip().lower() for name in names)
    found: dict[str, Workload] = {}
    # This order has the paper's workloads first, and the hundreds of `bignum` last.
    for path in reversed(_manifests()):
        found |= {each.info.name.lower(): each for each in _suite(path, frozenset(wanted))}
        if wanted.keys() <= found.keys():
            return [found[name] for name in wanted]
    return []


def _original(workload: Workload) -> Workload:
    if workload.info.replaces is None:
        return workload
    try:
        info = replace(workload.info, replaces=stand_in(workload.info.replaces))
    except PkbenchError as error:
        raise PkbenchError(f"{workload.info.name}: {error}") from error
    return replace(workload, info=info)


def _check_suites(own: Iterable[Workload]) -> None:
    """Figures and labels treat a built-in suite's workloads as ours."""
    ours = {workload.info.suite for workload in shipped()}
    for workload in own:
        if workload.info.suite.lower() in ours:
            raise PkbenchError(
                f"the manifest in {workload.folder} uses the name of the built-in suite "
                f"{workload.info.suite!r}; give it another `suite`"
            )


def _by_name(workloads: Iterable[Workload]) -> dict[str, Workload]:
    """Results are stored by name, so two workloads may never share one."""
    known: dict[str, Workload] = {}
    for workload in workloads:
        first = known.setdefault(workload.info.name.lower(), workload)
        if first is not workload:
            suites = " and ".join(dict.fromkeys((first.info.suite, workload.info.suite)))
            raise PkbenchError(
                f"two workloads are called {workload.info.name!r} (in {suites}); rename one"
            )
    return known


def _matches(workload: Workload, pattern: str) -> bool:
    pattern = pattern.strip().lower()
    names = (workload.info.name.lower(), workload.info.suite.lower())
    return any(name == pattern or fnmatchcase(name, pattern) for name in names)
