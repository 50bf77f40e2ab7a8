"""Format 3 says outright what formats 1 and 2 left to be inferred. No count changes."""

import json
import re
import sqlite3
from collections.abc import Sequence
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from pkbench_analysis.rows.queries import named_queries

_SQL = named_queries(__package__)


class _Program(NamedTuple):
    row: int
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


def mark(connection: sqlite3.Connection) -> None:
    for step in ("allow_what_was_noted", "note_old_pgp", "rename_old_pgp_points", "rename_old_pgp"):
        connection.execute(_SQL[step])
    connection.execute(_SQL["correct_mbed_tls"])
    _tell_versions_apart(connection)


def _tell_versions_apart(connection: sqlite3.Connection) -> None:
    """Format 1 has no `source_sha256`. Where its rows show an edit, each version gets a number."""
    behind = {(name, elf): build for name, elf, build in connection.execute(_SQL["left_behind"])}
    for (name, elf), build in behind.items():
        connection.execute(_SQL["note_left_behind"], {"name": name, "elf": elf, "changed": build})
    found = list(map(_Program._make, connection.execute(_SQL["unversioned"])))
    for name, group in groupby(found, key=attrgetter("workload")):
        programs = list(group)
        by_seed_alone = _only_seeds_differ(programs)
        compiled = [each for each in programs if each.build != "prebuilt"]
        # A count of lines that was not recorded is no evidence.
        lines_differ = len({each.app_source_lines for each in compiled} - {None}) > 1
        macros_differ = len({_macros(each.cflags) for each in compiled}) > 1
        signs = [
            (
                (name, each.elf_sha256) in behind,
                lines_differ and each.app_source_lines,
                macros_differ and _macros(each.cflags),
                by_seed_alone or (each.argv, each.inputs, each.stdin_sha256),
            )
            for each in programs
        ]
        numbers = {sign: number for number, sign in enumerate(dict.fromkeys(signs), 1)}
        if len(numbers) > 1:
            versions = [
                (f"version {numbers[sign]} of format 1", each.row)
                for each, sign in zip(programs, signs, strict=True)
            ]
            connection.executemany(_SQL["set_version"], versions)


def _macros(cflags: str) -> frozenset[str]:
    """No build profile defines a macro, so these are the workload's own."""
    return frozenset(re.findall(r"(?<!\S)'?(-[DU] ?\S+)", cflags))


def _only_seeds_differ(programs: Sequence[_Program]) -> bool:
    first, *others = by_seed = list({each.seed: each for each in programs}.values())
    inputs = [{**json.loads(each.inputs), None: each.stdin_sha256} for each in by_seed]
    if any(each.keys() != inputs[0].keys() for each in inputs):
        return False
    # An input that is made from the seed differs at every seed. Any other is the same at all, and
    # a program given on the command line, in the suite `own`, has only those.
    counts = {1} if first.suite == "own" else {1, len(by_seed)}
    return all(len({each[name] for each in inputs}) in counts for name in inputs[0]) and all(
        re.fullmatch(
            re.escape(first.argv).replace(str(first.seed), f"(?:{first.seed}|{other.seed})"),
            other.argv,
        )
        for other in others
    )
