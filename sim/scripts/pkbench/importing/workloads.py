"""A workload for each line of a script: its name, and whether its run can be trusted."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import cycle
from pathlib import Path

from pkbench import catalog, checks
from pkbench.catalog import own
from pkbench.checks import judging
from pkbench.errors import PkbenchError, RunError
from pkbench.importing.rehearsal import Rehearsal, Rehearsed
from pkbench.importing.script import Line, read_script
from pkbench.job import Limits
from pkbench.program import WorkloadInfo
from pkbench_analysis.rows.wording import counted


def rehearse(
    script: Path, replaces: Sequence[str], limits: Limits, statuses: Sequence[int] = ()
) -> Iterator[Rehearsed]:
    """`replaces` is empty, or has a stand-in's name for each line, with `-` for none.

    `statuses` are those of good runs: one for each line, or one for all. Without any, it is 0.
    """
    lines = read_script(script)
    runs = f"{script} runs {counted(len(lines), 'program')}"
    if replaces and len(replaces) != len(lines):
        raise PkbenchError(f"{runs}, so --replaces needs a name for each, or a - in its place")
    if len(statuses) not in (0, 1, len(lines)):
        raise PkbenchError(f"{runs}, so --expect-exit needs a status for each, or one for all")
    expected = cycle(statuses or [0])
    stand_ins = [None if name == "-" else catalog.stand_in(name) for name in replaces]
    folder = script.parent.resolve()
    ours = {workload.info.suite for workload in catalog.shipped()}
    suite = own.SUITE if folder.name.lower() in ours or not folder.name else folder.name
    rehearsal = Rehearsal(folder, limits)
    for index, (line, name) in enumerate(zip(lines, _names(script, lines), strict=True)):
        info = WorkloadInfo(name, suite, replaces=stand_ins[index] if stand_ins else None)
        try:
            yield _expecting(rehearsal.run(line, info), next(expected))
        except PkbenchError as error:
            raise PkbenchError(f"{script}: line {line.number}: {error}") from error


def failure(run: Rehearsed) -> str | None:
    """Why a sweep of this workload would fail, if it would."""
    if run.fault:
        return run.output.explain(run.fault, run.program)
    try:
        checks.check(run.workload, run.program, run.output)
        judging.refuse(run.workload, judging.wanting(run.workload, run.program, run.output))
    except RunError as error:
        return str(error)
    return None


def _expecting(run: Rehearsed, status: int) -> Rehearsed:
    workload = replace(run.workload, expect_exit=status)
    return replace(run, workload=workload, program=replace(run.program, expect_exit=status))


def _names(script: Path, lines: Sequence[Line]) -> list[str]:
    """Such as bf.small.2, for the second run of bf in runme_small.sh."""
    variant = re.sub(r"^run(me|all)?(?![a-z])[-_.]?", "", script.stem, flags=re.IGNORECASE)
    stems = [re.sub(r"\.(elf|exe)$", "", line.program.name) for line in lines]
    stems = [stem if variant in stem else f"{stem}.{variant}" for stem in stems]
    total = Counter(stem.lower() for stem in stems)
    seen: Counter[str] = Counter()
    names = []
    for stem in stems:
        seen[stem.lower()] += 1
        number = f".{seen[stem.lower()]}" if total[stem.lower()] > 1 else ""
        names.append(own.free_name(stem + number))
    return names
