"""Whether rows that bear one workload's name measure one version of it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from operator import attrgetter
from typing import NamedTuple

from pkbench_analysis.rows.result import PREBUILT, Result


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
    return tuple(re.findall(r"-mcpu=\S+", cflags)[:1])
