"""Building a workload whose inputs are the outputs of others, which the engine runs first."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import msgpack

from pkbench import build, targets
from pkbench.backends import load_backend
from pkbench.build import cache
from pkbench.build.version import PRODUCER_VERSION
from pkbench.catalog import InputFile, Workload
from pkbench.catalog.user_files import seen_from
from pkbench.checks.files import from_start
from pkbench.checks.judging import judge
from pkbench.errors import PkbenchError, RunError
from pkbench.job import Job, Limits, Outcome, Region
from pkbench.machine import Machine, load_machine
from pkbench.program import Built, Program

# Each workload's version, and its files by the names that its working folder gives them.
Made = dict[str, tuple[str | None, Mapping[str, bytes]]]

_ANY_NAME = "surrogateescape"


def build_with_inputs(workload: Workload, build_name: str, seed: int, limits: Limits) -> Built:
    """As `build.build`, which cannot make an input that comes from another workload."""
    made: Made = {}
    read: list[Path] = []
    for earlier in workload.earlier:
        try:
            build.prepare([earlier])
            built = build.build(_supplied(earlier, workload, made), build_name, seed)
            files = _files_made(earlier, built.program, limits)
            made[earlier.info.name] = (built.source_sha256, files)
            read += built.read
        except PkbenchError as error:
            raise RunError(
                f"{earlier.info.name}, which makes its input, failed: {error}"
            ) from error
    built = build.build(_supplied(workload, workload, made), build_name, seed)
    return replace(built, read=(*read, *built.read))


def run_once(program: Program, limits: Limits, machine: Machine | None = None) -> Outcome:
    """The whole program on the engine, for what it leaves behind."""
    return load_backend("fast").run(Job(program, (machine or load_machine(),), limits=limits))


def judged_run(
    workload: Workload, program: Program, limits: Limits, region: Region = "whole"
) -> Outcome:
    """A run on the plain machine of the workload's core. Raises RunError if it is refused."""
    machine = load_machine(None, targets.of(workload.core).core_settings(workload.core))
    job = Job(program, (machine,), region, limits)
    return judge(workload, job, load_backend("fast").run(job))


def _supplied(workload: Workload, last: Workload, made: Made) -> Workload:
    folders = {each.info.name: each.run_folder for each in last.earlier}

    def supplied(file: InputFile) -> InputFile:
        if not file.producer:
            return file
        name = seen_from(folders[file.producer], workload.run_folder / file.name)
        version, files = made[file.producer]
        if name not in files:
            raise RunError(f"{file.producer} made no file called {name}")
        return InputFile(file.name, files[name], params={PRODUCER_VERSION: version})

    stdin = workload.stdin and supplied(workload.stdin)
    return replace(workload, files=tuple(map(supplied, workload.files)), stdin=stdin, earlier=())


def _files_made(workload: Workload, program: Program, limits: Limits) -> dict[str, bytes]:
    """A checked run's files. They are cached, since each later workload would run it again."""

    def make(folder: Path) -> None:
        output = judged_run(workload, program, limits.for_cost(workload.cost)).output
        left = {name: program.files[name] for name in program.files.keys() - output.use.removed}
        files = {from_start(program, name): data for name, data in {**left, **output.files}.items()}
        (folder / "files").write_bytes(msgpack.packb(files, unicode_errors=_ANY_NAME))

    expected = workload.expect_stdout and cache.file_hash(workload.expect_stdout)
    judged_by = [workload.check, workload.params, workload.expect_missing, workload.allow]
    key = cache.key_of(
        load_backend("fast").version(), program.sha256, judged_by, expected, workload.needs_no_stdin
    )
    packed = (cache.entry("outputs", key, make) / "files").read_bytes()
    return dict(msgpack.unpackb(packed, unicode_errors=_ANY_NAME))
