"""Making a manifest from a project's run script."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

from pkbench.api.calls import warn
from pkbench.api.options import LimitOptions
from pkbench.api.reading import limits_of
from pkbench.api.values import Words, words
from pkbench.catalog.manifest import MANIFEST_NAME
from pkbench.checks import files
from pkbench.errors import PkbenchError
from pkbench.importing.manifest_text import manifest_text
from pkbench.importing.rehearsal import Rehearsed
from pkbench.importing.workloads import failure, rehearse
from pkbench_analysis.output import write_file


def import_script(
    script: Path,
    out: Path,
    replaces: Words | None,
    expect_exit: Words | None,
    asked: LimitOptions,
    tell: Callable[[Rehearsed, str | None], None],
) -> tuple[Path, Sequence[str | None]]:
    """Gives the manifest, and for each line why it failed, or None. `tell` hears of each line."""
    limits = limits_of(asked)
    out = out / MANIFEST_NAME if out.is_dir() else out
    if out.resolve() == script.resolve():
        raise PkbenchError(f"--out {out} is the script itself")
    runs, failures = [], []
    for run in rehearse(script, words(replaces), limits, _statuses(expect_exit)):
        runs.append(run)
        failures.append(reason := failure(run))
        tell(run, reason)
        warn(_notes(run, has_failed=bool(reason)))
    text = manifest_text(runs, script.parent.resolve() / script.name, out.parent.resolve()).encode()
    if out.is_file() and out.read_bytes() != text:
        write_file(backup := out.with_name(f"{out.name}~"), out.read_bytes())
        warn([f"the earlier {out} is kept as {backup}"])
    write_file(out, text)
    return out, failures


def _statuses(typed: Words | None) -> list[int]:
    for word in words(typed):
        if not re.fullmatch("[0-9]{1,3}", word) or int(word) > 255:
            raise PkbenchError(f"--expect-exit: an exit status is 0 to 255, not {word!r}")
    return list(map(int, words(typed)))


def _notes(run: Rehearsed, *, has_failed: bool) -> list[str]:
    workload, status = run.workload, run.output.exit_status
    if not has_failed:
        probes = files.probes(workload, run.program, run.output)
        return [f"{workload.info.name}: {note}" for note in probes]
    if run.fault or status == workload.expect_exit:
        return []
    return [
        f"if status {status} is success, import again with --expect-exit, or add "
        f"`expect_exit = {status}` to {workload.info.name}"
    ]
