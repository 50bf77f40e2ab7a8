"""The flag of each option in api/options.py, and how a command is given those options."""

import inspect
from collections.abc import Callable, Iterable, Iterator
from dataclasses import fields, is_dataclass
from typing import Annotated, Any

import typer

from pkbench.api.calls import alternatives
from pkbench.api.options import DEFAULT_DATABASE


def flag(name: str, metavar: str, text: str, *aliases: str) -> Any:
    return typer.Option(name, *aliases, metavar=metavar, help=text, show_default=False)


def switch(name: str, text: str) -> Any:
    return typer.Option(name, help=text)


def _argument(metavar: str, text: str) -> Any:
    return typer.Argument(metavar=metavar, help=text)


# In the order of --help. A key that starts with a class's name holds for that class alone.
FLAGS = {
    "experiment": _argument("[EXPERIMENT]", "A file, or a name from `list --experiments`."),
    "workload": _argument("[WORKLOAD]", "Such as ec-dh.b163."),
    "workloads": flag("--workload", "PATTERN", "Workloads or suites, such as 'ec-dh.*'.", "-w"),
    "RunOptions.workloads": flag("--workload", "NAME", "The same as WORKLOAD.", "-w"),
    "l1": flag("--l1", "SIZES", "Both caches' size. Default: 256B..32KB."),
    "ProfileOptions.l1": flag("--l1", "SIZE", "Both caches' size. Default: 1KB."),
    "icache": flag("--icache", "SIZE", "The I-cache's size, apart from the D-cache's."),
    "dcache": flag("--dcache", "SIZE", "The D-cache's size, apart from the I-cache's."),
    "latency": flag("--latency", "CYCLES", "Memory latency. Default: 24,96."),
    "ProfileOptions.latency": flag("--latency", "CYCLES", "Memory latency. Default: 24."),
    "set": flag("--set", "KEY=VALUE", "Set a machine key, as in l1.line_bytes=64. Repeatable."),
    "SweepOptions.set": flag(
        "--set", "KEY=VALUES", "Set or sweep a machine key, as in l1.ways=1,2,full."
    ),
    "machine": flag("--machine", "NAME|FILE", "A shipped machine, or a file of keys that differ."),
    "plugin": flag("--plugin", "FILE", "A plug-in in C++, such as a prefetcher. Repeatable."),
    "build": flag("--build", "NAME", "The build profile. Default: O2."),
    "region": flag("--region", "NAME", "whole (the default) or kernel."),
    "seed": flag("--seed", "N", "The guest's seed. Default: 1."),
    "SweepOptions.seed": flag("--seed", "SEEDS", "Such as 7 or 1..5. Default: 1."),
    "backend": flag("--backend", "NAME", "fast (the default) or gem5."),
    "jobs": flag("--jobs", "N", "Local processes. Default: one a core.", "-j"),
    "scheduler": flag("--scheduler", "ADDRESS", "Simulate on this Dask scheduler's workers."),
    "db": flag("--db", "FILE", f"The results database. Default: {DEFAULT_DATABASE}."),
    "manifest": flag("--manifest", "FILE", "A manifest of your own workloads. Repeatable."),
    "curve": flag("--curve", "FILE", "Run the ec kernels on this curve."),
    "elf": flag("--elf", "FILE", "Run this static ARM binary."),
    "source": flag("--source", "FILE...", "Build and run these C, C++ or assembly files."),
    "cflags": flag("--cflags", "FLAGS", "More compiler flags for --source."),
    "name": flag("--name", "NAME", "Your program's name in the results."),
    "args": flag("--args", "WORDS", "Your program's arguments, with any <, > or 2>."),
    "file": flag("--file", "PATH", "A file or folder that your program opens. Repeatable."),
    "stdin": flag("--stdin", "FILE", "Your program's standard input."),
    "expect_exit": flag("--expect-exit", "N", "Your program's exit status on success. Default: 0."),
    "env": flag("--env", "NAME=VALUE", "An environment variable. Repeatable."),
    "replaces": flag("--replaces", "WORKLOAD", "The stand-in whose original your program is."),
    "max_instructions": flag(
        "--max-instructions",
        "N",
        "Fail a run after this many. Default: 5G, or more for a workload known to be long.",
    ),
    "max_memory": flag("--max-memory", "SIZE", "A guest's memory. Default: 128MB."),
    "max_output": flag("--max-output", "SIZE", "A guest's output. Default: 16MB."),
    "timeout": flag("--timeout", "TIME", "For one gem5 process, as in 90m. Default: 24h."),
}
# Python may give these as a list of words. Their flag takes one text, which is split as by a shell.
_SHELL_TEXT = ("args", "cflags")


def with_flags(command: Callable[..., None]) -> Callable[..., None]:
    """The command as Typer needs it, with a flag for each field of each dataclass parameter."""
    parameters = inspect.signature(command).parameters.values()
    groups = {each.name: each.annotation for each in parameters if is_dataclass(each.annotation)}

    def call(**given: Any) -> None:
        for name, group in groups.items():
            values = {field.name: given.pop(field.name) for field in fields(group)}
            given[name] = group(**{key: x for key, x in values.items() if x not in (None, [])})
        command(**given)

    flat = [
        parameter.replace(kind=each.KEYWORD_ONLY)
        for each in parameters
        for parameter in (_flags_of(each.annotation) if each.name in groups else [each])
    ]
    vars(call)["__signature__"] = inspect.Signature(flat)
    call.__annotations__ = {each.name: each.annotation for each in flat}
    return call


def _flags_of(group: Any) -> Iterator[inspect.Parameter]:
    if group.__name__ == "Styling":
        yield from inspect.signature(group).parameters.values()
        return
    for field in sorted(fields(group), key=lambda field: list(FLAGS).index(field.name)):
        keys = [*(f"{each.__name__}.{field.name}" for each in group.__mro__), field.name]
        kinds = alternatives(field.type)
        kind: Any = next(each for each in (str, bool, int) if each in kinds)
        if Iterable in kinds and field.name not in _SHELL_TEXT:
            kind = list[str]
        annotation = Annotated[kind | None, next(FLAGS[key] for key in keys if key in FLAGS)]
        yield inspect.Parameter(
            field.name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
        )
