"""Compiling one of a workload's own sources, again only when the result could differ."""

import json
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pkbench.build import arguments, cache, inquiry, markers, toolchain
from pkbench.errors import RunError
from pkbench.targets import Toolchain

_ATTEMPTS = 3
_READS_FILES = re.compile(r"\.(incbin|include)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Object:
    """An object file's bytes, and the files that went into it that are not the toolchain's.

    `read` is the source and its headers. `other` is what the assembler read or the flags named.
    """

    content: bytes
    read: tuple[Path, ...]
    other: tuple[Path, ...]


def compile_source(
    source: Path,
    tools: Toolchain,
    flags: Sequence[str],
    cwd: Path,
    listing: str | None,
    *,
    guarded: bool = True,
) -> Object:
    """`listing` may stand for the names of all the files that the source could include.

    Without one, the compiler is asked each time what it would read, and a source that is
    `guarded` gets the flags that keep work inside its marked region.
    """
    flags = arguments.for_driver(flags, tools, source)
    dry_run = None if listing else inquiry.dry_run(source, tools, flags, cwd)
    state = dry_run.digest if dry_run else listing
    found: list[Object] = []

    def is_current(folder: Path) -> bool:
        # Reads the object first: if the entry is replaced meanwhile, its hash will not match.
        content = (folder / "object.o").read_bytes()
        record = json.loads((folder / "record.json").read_text())
        read, other = (tuple(map(Path, record[part])) for part in ("read", "other"))
        found.append(Object(content, read, other))
        return state is not None and record == _record(found[-1], state)

    def make(folder: Path) -> None:
        for _ in range(_ATTEMPTS):
            (started := folder / "started").touch()
            now = dry_run and inquiry.dry_run(source, tools, flags, cwd)
            made, searched = _compile(source, tools, flags, cwd, folder, now, guarded)
            # The assembler searches folders too, and only running it shows what it would find.
            record = _record(made, None if searched else now.digest if now else listing)
            # A file saved during the compilation would get its new hash recorded beside old code.
            start, end = (
                started.stat().st_ctime_ns,
                (folder / "object.o").stat().st_ctime_ns + 10**9,
            )
            if not any(start <= path.stat().st_ctime_ns <= end for path in made.read + made.other):
                (folder / "record.json").write_text(json.dumps(record))
                found.append(made)
                return
        raise RunError(f"{source} or one of its headers keeps changing while it is compiled")

    key = cache.key_of(toolchain.identity(tools), source, flags, cwd, guarded)
    cache.entry("objects", key, make, is_current)
    return found[-1]


def _record(made: Object, state: str | None) -> dict[str, object]:
    return {
        "state": state,
        "object": cache.key_of(made.content.hex()),
        "read": {str(path): cache.file_hash(path) for path in made.read},
        "other": {str(path): cache.file_hash(path) for path in made.other},
    }


def _compile(
    source: Path,
    tools: Toolchain,
    flags: Sequence[str],
    cwd: Path,
    folder: Path,
    dry_run: inquiry.DryRun | None,
    guarded: bool,
) -> tuple[Object, bool]:
    """Also says whether the assembler read a file, by `.include` or `.incbin`."""
    output, rule, assembler_rule = (folder / name for name in ("object.o", "object.d", "as.d"))
    driver = tools.driver_for(source)
    is_clang = driver == tools.clang
    guards = markers.flags_for(dry_run.preprocessed, clang=is_clang) if dry_run and guarded else ()
    command = [*driver, *guards, *flags, "-pipe", "-MD", "-MT", "object", "-MF", str(rule)]
    command += ["-c", str(source), "-o", str(output)]
    listing_reads = ["-Xassembler", f"--MD={assembler_rule}"]
    # Clang's own assembler cannot list what it read.
    unlisted = is_clang and dry_run is not None and bool(_READS_FILES.search(dry_run.preprocessed))
    if is_clang:
        listing_reads = []
    elif dry_run and dry_run.defers_assembly:
        # With -flto the assembler runs inside the link, where it cannot be asked.
        if _READS_FILES.search(dry_run.preprocessed) or source.suffix in (".s", ".S"):
            toolchain.attempt([*command, *listing_reads, "-fno-lto"], cwd)
        listing_reads = []
    toolchain.run([*command, *listing_reads], cwd)
    if not output.is_file():
        raise RunError(f"compiling {source.name} gave no object file; check the cflags")
    read = dict.fromkeys([source, *_listed(rule, tools, cwd)])
    # The assembler also lists the bare name by which the compiler tells it of the source.
    assembled = [
        p for p in _listed(assembler_rule, tools, cwd) if p not in read and p != cwd / source.name
    ]
    other = dict.fromkeys([*assembled, *(dry_run.named if dry_run else ())])
    return Object(output.read_bytes(), tuple(read), tuple(other)), unlisted or bool(assembled)


def _listed(rule: Path, tools: Toolchain, cwd: Path) -> list[Path]:
    # Assembly that is not preprocessed leaves no rule.
    return (
        inquiry.prerequisites(os.fsdecode(rule.read_bytes()), tools, cwd) if rule.is_file() else []
    )
