"""A workload for each line of a script: its name, and whether its run can be trusted."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from pkbench import catalog, checks
from pkbench.catalog import own
from pkbench.checks import files
from pkbench.errors import PkbenchError, RunError
from pkbench.importing.rehearsal import Rehearsal, Rehearsed
from pkbench.importing.script import Line, read_script
from pkbench.job import Limits
from pkbench.program import WorkloadInfo
from pkbench_analysis.rows.wording import counted

_FIRST_SIGNAL_STATUS = 128


def rehearse(script: Path, replaces: Sequence[str], limits: Limits) -> Iterator[Rehearsed]:
    """`replaces` is empty, or has a stand-in's name for each line, with `-` for none."""
    lines = read_script(script)
    if replaces and len(replaces) != len(lines):
        raise PkbenchError(
            f"{script} runs {counted(len(lines), 'program')}, so --replaces needs a name for "
            "each, or a - in its place"
        )
    stand_ins = [None if name == "-" else catalog.stand_in(name) for name in replaces]
    folder = script.parent.resolve()
    ours = {workload.info.suite for workload in catalog.shipped()}
    suite = own.SUITE if folder.name.lower() in ours or not folder.name else folder.name
    rehearsal = Rehearsal(folder, limits)
    for index, (line, name) in enumerate(zip(lines, _names(script, lines), strict=True)):
        info = WorkloadInfo(name, suite, replaces=stand_ins[index] if stand_ins else None)
        try:
            yield _with_exit_status(rehearsal.run(line, info))
        except PkbenchError as error:
            raise PkbenchError(f"{script}: line {line.number}: {error}") from error


def failure(run: Rehearsed) -> str | None:
    """Why a sweep of this workload would fail, if it would."""
    if run.fault:
        return run.output.explain(run.fault, run.program)
    try:
        checks.check(run.workload, run.program, run.output)
    except RunError as error:
        return str(error)
    return None


def _with_exit_status(run: Rehearsed) -> Rehearsed:
    """Old programs often succeed with status 1, so one with no other sign of failure passes."""
    workload, program, output = run.workload, run.program, run.output
    status = output.exit_status
    wrote = output.stream(1, program) or any(output.files.values())
    complained = output.stream(2, program) or files.notes(workload, program, output)
    killed = run.fault or status >= _FIRST_SIGNAL_STATUS
    if killed or complained or run.line.must_succeed or not wrote:
        return run
    workload = replace(workload, expect_exit=status)
    return replace(run, workload=workload, program=replace(program, expect_exit=status))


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
