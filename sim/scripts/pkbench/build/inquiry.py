"""Asking the compiler and the linker what they read, and what they would read now."""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from pkbench.build import arguments, cache, toolchain
from pkbench.targets import Toolchain


@dataclass(frozen=True)
class DryRun:
    """What compiling a source would do now.

    Equal digests give equal objects. There is none if the tools cannot say all that they read.
    `named` has the files that the flags bring in.
    """

    digest: str | None
    preprocessed: str
    named: tuple[Path, ...]
    defers_assembly: bool


def dry_run(source: Path, tools: Toolchain, flags: Sequence[str], cwd: Path) -> DryRun:
    """The preprocessor searches afresh, so a new header that hides another changes the digest."""
    command = [*tools.driver_for(source), *flags, "-pipe", str(source)]
    # The driver prints the commands that it would run, with its specs and response files applied.
    plan = toolchain.attempt([*command, "-###", "-c", "-o", "object.o"], cwd).stderr
    lines = [line for line in plan.splitlines() if line.startswith(" ")]
    words = [word for line in lines for word in arguments.split(line)]
    silent = ["-MD", "-MF", os.devnull]
    text = toolchain.run([*command, "-E", "-fpch-preprocess", *silent], cwd)
    specs = re.findall(r"^Reading specs from (.+)$", plan, re.MULTILINE)
    named = _files(tools, cwd, [*specs, *_response_files([*flags, *words], cwd)])
    values = named_by(words, tools, cwd)
    hidden = any(word.startswith("@") for word in words) or "#pragma GCC pch_preprocess" in text
    digest = cache.key_of(
        words,
        hashlib.sha256(text.encode()).hexdigest(),
        [cache.file_hash(path) for path in values],
        [
            path.stat().st_mtime_ns
            for path in _files(tools, cwd, [arguments.split(line)[0] for line in lines])
        ],
    )
    optimises_at_link = any(word.partition("=")[0] == "-flto" for word in words)
    return DryRun(None if hidden else digest, text, (*named, *values), optimises_at_link)


def named_by(flags: Sequence[str], tools: Toolchain, cwd: Path) -> list[Path]:
    """The files that the compiler reads but does not list, such as a plug-in or a profile."""
    return _files(tools, cwd, [flag.partition("=")[2] for flag in flags if flag.startswith("-f")])


def prerequisites(rule: str, tools: Toolchain, cwd: Path) -> list[Path]:
    """The files in a make rule from the compiler or the assembler, but for the toolchain's own."""
    words = re.findall(r"(?:\\[ #]|[^ \t\n])+", rule.partition(":")[2].replace("\\\n", " "))
    return _files(
        tools, cwd, [re.sub(r"\\([ #])", r"\1", word).replace("$$", "$") for word in words]
    )


def link_inputs(rule: str, tools: Toolchain, cwd: Path) -> list[Path]:
    """The same for the linker, which escapes nothing but gives each file an empty rule too."""
    return _files(tools, cwd, re.findall(r"^(.+):$", rule, re.MULTILINE))


def _files(tools: Toolchain, cwd: Path, names: Iterable[str]) -> list[Path]:
    paths = filter(os.path.isfile, dict.fromkeys(cwd / name for name in names))
    # The toolchain's identity stands for its files.
    return [
        path for path in paths if not str(path.resolve()).startswith(toolchain.own_folders(tools))
    ]


def _response_files(words: Iterable[str], cwd: Path, within: tuple[str, ...] = ()) -> Iterator[str]:
    """No tool lists the response files that it read, and one may name others."""
    for word in words:
        for name in re.findall(r"(?:^|,)@([^,]+)", word):
            if name not in within and os.path.isfile(cwd / name):  # noqa: PTH113
                yield name
                inner = arguments.split(os.fsdecode((cwd / name).read_bytes()))
                yield from _response_files(inner, cwd, (*within, name))
