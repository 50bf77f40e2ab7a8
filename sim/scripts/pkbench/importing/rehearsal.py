"""Finding each line's inputs, by running its program on the engine and seeing what it opens."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from pkbench import elf, targets
from pkbench.catalog import InputFile, Workload, user_files
from pkbench.catalog.command_inputs import CommandInputs
from pkbench.catalog.user_files import is_input, seen_from
from pkbench.catalog.workload import MAX_INPUT_BYTES, RESERVED_NAMES
from pkbench.checks.files import from_start, missed
from pkbench.errors import PkbenchError
from pkbench.importing.script import Line
from pkbench.inputs.program import program_of
from pkbench.job import GuestFault, Limits, Output
from pkbench.machine import load_machine
from pkbench.program import Program, WorkloadInfo
from pkbench.sweep.chain import run_once
from pkbench.userfile import read_bytes

# A program that opens one file of a folder often opens others, so small ones are offered with it.
_NEIGHBOURS = 200
_NEIGHBOUR_BYTES = 256 << 10


@dataclass(frozen=True)
class Rehearsed:
    """A line's workload, and its run. `fault` is why the engine stopped it, if it did."""

    line: Line
    workload: Workload
    program: Program
    output: Output
    fault: str | None


class Rehearsal:
    """Runs a script's lines in order, each on the files as those before it left them.

    A program is given only what its command line names, and what lies in the script's folder.
    """

    def __init__(self, folder: Path, limits: Limits) -> None:
        self._folder = folder
        self._limits = limits
        # By the host's path, with a slash after a folder. None is a file that was removed.
        self._changed: dict[str, InputFile | None] = {}
        self._in_tmp: set[str] = set()

    def run(self, line: Line, info: WorkloadInfo) -> Rehearsed:
        binary = read_bytes(line.program, MAX_INPUT_BYTES)
        workload = self._workload(line, info).for_core(_core_that_runs(binary))
        offered = {file.name: file for file in workload.files}
        while True:
            done = self._attempt(line, replace(workload, files=tuple(offered.values())), binary)
            more = {f.name: f for f in self._wanted(done) if f.name not in offered}
            if not more:
                break
            offered |= more
        removed = {seen_from(line.folder, path) for path, file in self._changed.items() if not file}
        expected = sorted(removed & missed(done.workload, done.program, done.output).keys())
        self._remember(done)
        workload = replace(done.workload, files=tuple(_used(done)), expect_missing=tuple(expected))
        return replace(done, workload=workload)

    def _workload(self, line: Line, info: WorkloadInfo) -> Workload:
        command, inputs = line.command, CommandInputs(line.folder)
        self._refuse_absolute_outputs(line)
        args = tuple(map(inputs.respell, command.words[1:]))
        env = {name: inputs.respell(value) for name, value in line.env.items()}
        redirects = tuple(map(inputs.redirect, command.redirects))
        inputs.add_named([*args, *env.values()])
        names = [seen_from(line.folder, path) + "/" * path.endswith("/") for path in self._changed]
        if line.folder != self._folder:
            names.append(seen_from(line.folder, self._folder) + "/")
        files = inputs.files | {name: self._file(line.folder, name) for name in names}
        stdin = None
        if command.stdin:
            name = seen_from(line.folder, command.stdin)
            null = command.stdin == "/dev/null"
            stdin = InputFile("stdin", b"") if null else self._file(line.folder, name)
            if not stdin:
                raise PkbenchError(f"there is no file {command.stdin}, or it cannot be read")
        return Workload(
            info,
            self._folder,
            elf=line.program,
            argv0=line.program.name,
            args=args,
            env=env,
            cwd=line.folder,
            redirects=redirects,
            stdin=stdin,
            files=tuple(filter(None, files.values())),
        )

    def _refuse_absolute_outputs(self, line: Line) -> None:
        """Only files with a place beside the script can be followed from line to line."""
        words = [*line.command.words, line.command.stdin or ""]
        for path in (path for word in words for path in user_files.possible_paths(word)):
            if path in self._in_tmp:
                raise PkbenchError(f"an earlier line writes {path}; give it a relative path")
        targets = [each.target for each in line.command.redirects]
        outside = [t for t in map(str, targets) if t[0] == "/" and not t.startswith("/dev/")]
        self._in_tmp.update(t for t in outside if not Path(t).is_relative_to(line.folder))

    def _attempt(self, line: Line, workload: Workload, binary: bytes) -> Rehearsed:
        files = tuple(replace(file, producer=None) for file in workload.files)
        stdin = workload.stdin and replace(workload.stdin, producer=None)
        program = program_of(replace(workload, files=files, stdin=stdin), binary, seed=1)
        machine = load_machine(None, targets.of(workload.core).core_settings(workload.core))
        try:
            outcome = run_once(program, self._limits, machine)
        except GuestFault as fault:
            return Rehearsed(line, workload, program, fault.output, fault.cause)
        workload = replace(workload, cost=outcome.counters[0].instructions / 1e6)
        return Rehearsed(line, workload, program, outcome.output, None)

    def _file(self, folder: Path, name: str) -> InputFile | None:
        """What a program that runs in `folder` would now find under this name."""
        path = Path(os.path.normpath(folder / name))
        for ending in ("", "/"):
            if (key := f"{path}{ending}") in self._changed:
                file = self._changed[key]
                return file and replace(file, name=seen_from(folder, path) + ending)
        if name in RESERVED_NAMES or not name.isprintable():
            return None
        if os.path.isdir(path):  # noqa: PTH112
            return InputFile(f"{seen_from(folder, path)}/")
        return InputFile(name, path=path) if is_input(path) else None

    def _wanted(self, done: Rehearsed) -> Iterator[InputFile]:
        """The user's files that the run went without."""
        folder, use = done.line.folder, done.output.use
        paths = (path for word in done.workload.args for path in user_files.possible_paths(word))
        named = [Path(os.path.normpath(folder / path)) for path in paths if path[0] != "/"]

        def allowed(path: Path) -> bool:
            stem_of_it = (each.parent == path.parent and path.stem == each.name for each in named)
            return any(map(path.is_relative_to, (self._folder, *named))) or any(stem_of_it)

        wanted: list[Path] = []
        for guest_path, wish in use.missed.items():
            if not (name := from_start(done.program, guest_path)).startswith("/"):
                path = Path(os.path.normpath(folder / name))
                wanted.append(path.parent)
                if wish != "write" and self._file(folder, name):
                    wanted += [path, *islice(filter(_is_small, _entries(path.parent)), _NEIGHBOURS)]
        for name in use.listed:
            wanted += _entries(Path(os.path.normpath(folder / from_start(done.program, name))))
        for path in filter(allowed, dict.fromkeys(wanted)):
            if path != folder and (file := self._file(folder, seen_from(folder, path))):
                yield file

    def _remember(self, done: Rehearsed) -> None:
        def host(name: str) -> str:
            path = os.path.normpath(done.line.folder / from_start(done.program, name))
            return path + "/" * name.endswith("/")

        self._changed |= dict.fromkeys(map(host, done.output.use.removed))
        for name, content in done.output.files.items():
            if name.startswith("/"):
                self._in_tmp.add(name)
            elif name.isprintable():
                producer = None if name.endswith("/") else done.workload.info.name
                self._changed[host(name)] = InputFile(name, content, producer=producer)


def _core_that_runs(binary: bytes) -> str:
    """A script names no machine, so its program runs on the first target that accepts it."""
    refusals = []
    for target in targets.every():
        try:
            return elf.load(binary, target.fullest_core()).core
        except PkbenchError as refusal:
            refusals.append(refusal)
    raise refusals[0]


def _used(done: Rehearsed) -> Iterator[InputFile]:
    """The files on offer without which the run would have gone otherwise."""
    use, program = done.output.use, done.program
    consulted = {from_start(program, name) for name in use.consulted}
    listed = {from_start(program, name) for name in use.listed}
    for file in sorted(done.workload.files, key=lambda file: file.name):
        name = file.name.removesuffix("/")
        is_above = name.rpartition("/")[2] == ".."
        if is_above or name in consulted or os.path.normpath(f"{name}/..") in listed:
            yield file


def _entries(folder: Path) -> list[Path]:
    return sorted(folder.iterdir()) if folder.is_dir() and os.access(folder, os.R_OK) else []


def _is_small(path: Path) -> bool:
    return path.is_file() and path.stat().st_size <= _NEIGHBOUR_BYTES
