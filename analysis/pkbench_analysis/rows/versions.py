"""Whether rows that bear one workload's name measure one version of it."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from operator import attrgetter
from typing import NamedTuple

from pkbench_analysis.rows.result import PREBUILT, Result

# The suite of a program given on the command line, none of whose inputs is made from the seed.
_OWN_SUITE = "own"


class Version(NamedTuple):
    """The columns that say which program ran. Rows of format 1 lack the last two."""

    workload: str
    suite: str
    build: str
    seed: int
    cflags: str
    elf_sha256: str
    argv: str
    inputs: str
    stdin_sha256: str | None
    app_source_lines: int | None
    env: str | None
    source_sha256: str | None


def changed_workloads(rows: Iterable[Result]) -> list[str]:
    """The workloads of which these rows hold more than one version."""
    versions: dict[str, list[Version]] = defaultdict(list)
    for values in dict.fromkeys(map(attrgetter(*Version._fields), rows)):
        versions[values[0]].append(Version._make(values))
    return sorted(name for name, own in versions.items() if not one_version(own))


def one_version(programs: Sequence[Version]) -> bool:
    """Whether one workload's programs differ only as their builds, cores and seeds explain."""
    recorded = [each for each in programs if each.source_sha256]
    return (
        _determines(((each.build, _core(each.cflags)), each.elf_sha256) for each in programs)
        and _determines(
            (each.seed, (each.argv, each.inputs, each.stdin_sha256, each.env)) for each in programs
        )
        and _determines((each.build == PREBUILT, each.source_sha256) for each in recorded)
        and (len(recorded) == len(programs) or _look_alike(programs))
    )


def _look_alike(programs: Sequence[Version]) -> bool:
    """Where a row has no `source_sha256`: what its other columns can show."""
    compiled = [each for each in programs if each.build != PREBUILT]
    return (
        _agree(each.app_source_lines for each in compiled)
        and _agree(_macros(each.cflags) for each in compiled)
        and _only_seeds_differ(programs)
    )


def _agree(values: Iterable[object]) -> bool:
    """What was not recorded is no evidence."""
    return len(set(values) - {None}) <= 1


def _determines(pairs: Iterable[tuple[object, object]]) -> bool:
    distinct = set(pairs)
    return len(distinct) == len(dict(distinct))


@cache
def _core(cflags: str) -> tuple[str, ...]:
    """Each core runs a binary of its own, under the same build's name."""
    return tuple(re.findall(r"-mcpu=\S+", cflags)[:1])


@cache
def _macros(cflags: str) -> frozenset[str]:
    """No build profile defines a macro, so these are the workload's own."""
    return frozenset(re.findall(r"(?<!\S)'?(-[DU] ?\S+)", cflags))


def _only_seeds_differ(programs: Sequence[Version]) -> bool:
    first, *others = by_seed = list({each.seed: each for each in programs}.values())
    inputs = [{**json.loads(each.inputs), None: each.stdin_sha256} for each in by_seed]
    if any(each.keys() != inputs[0].keys() for each in inputs):
        return False
    # An input that is made from the seed differs at every seed. Any other is the same at all.
    counts = {1} if first.suite == _OWN_SUITE else {1, len(by_seed)}
    return all(len({each[name] for each in inputs}) in counts for name in inputs[0]) and all(
        re.fullmatch(
            re.escape(first.argv).replace(str(first.seed), f"(?:{first.seed}|{other.seed})"),
            other.argv,
        )
        for other in others
    )
