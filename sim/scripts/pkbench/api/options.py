"""The flags that choose workloads, a machine and limits, shared by the commands that run guests."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

from pkbench import catalog
from pkbench.catalog import Workload, own
from pkbench.errors import PkbenchError
from pkbench.job import Limits
from pkbench.machine import grid
from pkbench.machine.plugin import Plugin
from pkbench.sizes import format_size, parse_count, parse_size

_DEFAULT = Limits()
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400}


def flag(name: str, metavar: str, text: str, *aliases: str) -> object:
    return typer.Option(name, *aliases, metavar=metavar, help=text, show_default=False)


Texts = list[str] | None
Manifests = Annotated[
    list[Path] | None, flag("--manifest", "FILE", "A manifest of your own workloads. Repeatable.")
]
Curve = Annotated[Path | None, flag("--curve", "FILE", "Run the ec kernels on this curve.")]
Elf = Annotated[Path | None, flag("--elf", "FILE", "Run this static ARM binary.")]
Sources = Annotated[
    list[Path] | None, flag("--source", "FILE...", "Build and run these C, C++ or assembly files.")
]
Cflags = Annotated[str | None, flag("--cflags", "FLAGS", "More compiler flags for --source.")]
Name = Annotated[str | None, flag("--name", "NAME", "Your program's name in the results.")]
Args = Annotated[
    str | None, flag("--args", "WORDS", "Your program's arguments, with any <, > or 2>.")
]
Files = Annotated[
    list[Path] | None,
    flag("--file", "PATH", "A file or folder that your program opens. Repeatable."),
]
Env = Annotated[Texts, flag("--env", "NAME=VALUE", "An environment variable. Repeatable.")]
Replaces = Annotated[
    str | None, flag("--replaces", "WORKLOAD", "The stand-in whose original your program is.")
]
Stdin = Annotated[Path | None, flag("--stdin", "FILE", "Your program's standard input.")]
ExpectExit = Annotated[
    int | None, flag("--expect-exit", "N", "Your program's exit status on success. Default: 0.")
]
MachineFile = Annotated[
    Path | None, flag("--machine", "FILE", "A machine file, whole or only the keys that differ.")
]
Machines = Annotated[
    Texts, flag("--machine", "NAME|FILE", "A shipped machine, or a file of the keys that differ.")
]
Plugins = Annotated[
    list[Path] | None,
    flag("--plugin", "FILE", "A replacement policy or a prefetcher in C++. Repeatable."),
]
MaxInstructions = Annotated[
    str | None,
    flag(
        "--max-instructions",
        "N",
        f"Fail a run after this many. Default: {_DEFAULT.instructions / 1e9:g}G, "
        "or more for a workload known to be long.",
    ),
]
MaxMemory = Annotated[
    str | None,
    flag(
        "--max-memory", "SIZE", f"A guest's memory. Default: {format_size(_DEFAULT.memory_bytes)}."
    ),
]
MaxOutput = Annotated[
    str | None,
    flag(
        "--max-output", "SIZE", f"A guest's output. Default: {format_size(_DEFAULT.output_bytes)}."
    ),
]


@dataclass(frozen=True)
class OwnProgram:
    """The flags that describe a user's own program. None is a flag that was not given."""

    elf: Elf = None
    source: Sources = None
    cflags: Cflags = None
    name: Name = None
    args: Args = None
    file: Files = None
    stdin: Stdin = None
    expect_exit: ExpectExit = None
    env: Env = None
    replaces: Replaces = None

    def workloads(self) -> list[Workload]:
        """The program, if one was given. A flag that would have no effect is an error."""
        words = [
            self.args,
            self.cflags,
            *(self.env or ()),
            *(path.name for path in self.file or ()),
        ]
        words += [path.name for path in (self.elf, *(self.source or ())) if path]
        for word in filter(None, words):
            # Python keeps the bytes that it could not decode as lone surrogates.
            if re.search("[\udc80-\udcff]", word):
                raise PkbenchError(f"{word!r} is not UTF-8 text, so it cannot be stored")
        run = own.RunOptions(
            name=self.name,
            args=self.args or "",
            files=self.file or (),
            stdin=self.stdin,
            expect_exit=self.expect_exit or 0,
            env=_read_environment(self.env or ()),
            replaces=self.replaces,
        )
        if self.elf and (self.source or self.cflags is not None):
            raise PkbenchError("--elf is already built, so it cannot go with --source or --cflags")
        if self.elf:
            return [own.from_elf(self.elf, run)]
        if self.source:
            return [own.from_sources(self.source, self.cflags or "", run)]
        for name, value in vars(self).items():
            if value not in (None, [], ()):
                raise PkbenchError(f"--{name.replace('_', '-')} needs --source or --elf")
        return []


NO_PROGRAM = OwnProgram()


def _read_environment(settings: Sequence[str]) -> dict[str, str]:
    env: dict[str, str] = {}
    for setting in settings:
        name, equals, value = setting.partition("=")
        if not equals or name.split() != [name]:
            raise PkbenchError(f"--env {setting!r} must be NAME=VALUE, with no space in the name")
        if env.setdefault(name, value) != value:
            raise PkbenchError(f"--env gives {name} two values")
    return env


def named_workloads(
    patterns: Sequence[str], manifests: Sequence[Path], curve: Path | None
) -> list[Workload]:
    """The workloads that patterns name, or on a curve of the user's, the kernels that they name."""
    if curve is None:
        return catalog.select(patterns, manifests) if patterns else []
    from pkbench.catalog.curves import for_curve_file

    found = for_curve_file(curve, patterns, manifests)
    for note in found.notes:
        typer.echo(f"note: {note}", err=True)
    return list(found.workloads)


def only_workload(workloads: Sequence[Workload]) -> Workload:
    if len(workloads) != 1:
        names = ", ".join(workload.info.name for workload in workloads[:5])
        found = f"{len(workloads)} match, among them {names}" if workloads else "none was given"
        raise PkbenchError(f"this command takes one workload, but {found}")
    return workloads[0]


def read_axes(
    l1: Texts,
    icache: Texts,
    dcache: Texts,
    latency: Texts,
    settings: Texts,
    plugins: Sequence[Plugin] = (),
) -> grid.Axes:
    flags = {
        grid.SIZES: ("--l1", l1),
        grid.ICACHE: ("--icache", icache),
        grid.DCACHE: ("--dcache", dcache),
        grid.LATENCY: ("--latency", latency),
    }
    given = {key: (name, texts) for key, (name, texts) in flags.items() if texts}
    for key, text in grid.read_settings(settings or (), plugins).items():
        if key in given:
            raise PkbenchError(f"--set {key} and {given[key][0]} set the same key; give one")
        given[key] = (f"--set {key}", [text])
    for key in (grid.ICACHE, grid.DCACHE):
        if grid.SIZES in given and key in given:
            raise PkbenchError(
                f"--l1 sets both caches, so it cannot go with {given[key][0]}; "
                f"for two sizes, swap it for {'--dcache' if key == grid.ICACHE else '--icache'}"
            )
    return {key: grid.read_values(key, texts) for key, (_, texts) in given.items()}


def read_limits(
    instructions: str | None, memory: str | None, output: str | None, timeout: str | None = None
) -> Limits:
    return Limits(
        _limit("--max-instructions", instructions, parse_count, 10**14) or _DEFAULT.instructions,
        _limit("--max-memory", memory, parse_size, 2 << 30) or _DEFAULT.memory_bytes,
        _limit("--max-output", output, parse_size, 1 << 30) or _DEFAULT.output_bytes,
        _limit("--timeout", timeout, _parse_seconds, 24 * _SECONDS["d"]) or _DEFAULT.seconds,
        grows_with_cost=instructions is None,
    )


def _limit(name: str, text: str | None, parse: Callable[[str], int], most: int) -> int | None:
    if text is None:
        return None
    try:
        value = parse(text)
    except PkbenchError as error:
        raise PkbenchError(f"{name}: {error}") from error
    if not 0 < value <= most:
        highest = format_size(most) if parse is parse_size else f"{most:,}"
        raise PkbenchError(f"{name} must be from 1 to {highest}, not {text}")
    return value


def _parse_seconds(text: str) -> int:
    words = r"s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?"
    match = re.fullmatch(rf"([0-9]{{1,9}}(?:\.[0-9]+)?)\s*({words})?", text.strip().lower())
    if not match:
        raise PkbenchError(f"{text!r} is not a time; write it like 90s, 30m, 12h or 2d")
    return math.ceil(float(match[1]) * _SECONDS[(match[2] or "s")[0]])
