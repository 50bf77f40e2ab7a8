"""Whether rows measure one version of a workload, and were made by one version of each tool."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from operator import attrgetter
from typing import NamedTuple

from pkbench_analysis.rows.result import PREBUILT, PROGRAM_KEYS, Result


class Version(NamedTuple):
    """The columns that say which program ran."""

    workload: str
    build: str
    seed: int
    cflags: str
    elf_sha256: str
    argv: str
    inputs: str
    stdin_sha256: str | None
    env: str | None
    source_sha256: str | None
    variant: str


class Tool(NamedTuple):
    """Rows that agree on `scope` are comparable only if one version of the tool made them."""

    name: str
    scope: tuple[object, ...] = ()


def tools_of(row: Result) -> dict[Tool, str]:
    """The version of each tool and library behind a row.

    Another core may need another compiler, and a program's variant may be meant to try one. A
    finished binary is the user's own, however it was built.
    """
    tools = {Tool(f"the {row.backend} backend"): row.backend_version}
    chosen = tuple(map(row.value, PROGRAM_KEYS))
    if row.build != PREBUILT:
        for scope in ((_core(row.cflags), row.build), row.compiler.partition(" ")[0]):
            tools[Tool("the compiler", (scope, *chosen))] = row.compiler
    return tools | {Tool(name, chosen): each for name, each in json.loads(row.libraries).items()}


def changed_workloads(rows: Iterable[Result]) -> list[str]:
    """The workloads of which these rows hold more than one version."""
    versions: dict[str, list[Version]] = defaultdict(list)
    for values in dict.fromkeys(map(attrgetter(*Version._fields), rows)):
        versions[values[0]].append(Version._make(values))
    return sorted(name for name, own in versions.items() if not one_version(own))


def one_version(programs: Sequence[Version]) -> bool:
    """Whether one workload's programs differ only as variants, builds, cores and seeds do."""
    variants = {each.variant for each in programs}
    if len(variants) > 1:
        return all(one_version([p for p in programs if p.variant == name]) for name in variants)
    recorded = [each for each in programs if each.source_sha256]
    return (
        _determines(((each.build, _core(each.cflags)), each.elf_sha256) for each in programs)
        and _determines(
            (each.seed, (each.argv, each.inputs, each.stdin_sha256, each.env)) for each in programs
        )
        and _determines((each.build == PREBUILT, each.source_sha256) for each in recorded)
    )


def _determines(pairs: Iterable[tuple[object, object]]) -> bool:
    distinct = set(pairs)
    return len(distinct) == len(dict(distinct))


@cache
def _core(cflags: str) -> tuple[str, ...]:
    """Each core runs a binary of its own, under the same build's name."""
    return tuple(re.findall(r"-m(?:cpu|arch|tune)=\S+", cflags))
