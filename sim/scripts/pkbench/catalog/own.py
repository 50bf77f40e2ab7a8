"""Workloads given on the command line, as sources or as a finished binary."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pkbench.catalog import shipped
from pkbench.catalog.workload import InputFile, Workload
from pkbench.errors import PkbenchError
from pkbench.program import WorkloadInfo

SUITE = "own"
# The command line cannot adjust these, so they are ample. Untouched memory costs nothing.
STACK_BYTES = 8 << 20
HEAP_BYTES = 32 << 20


@dataclass(frozen=True)
class RunOptions:
    """How to run a user's program. `args` is split as a shell would split it."""

    name: str | None = None
    args: str = ""
    files: Sequence[Path] = ()
    stdin: Path | None = None
    expect_exit: int = 0


def from_sources(
    sources: Sequence[Path], cflags: str = "", run: RunOptions | None = None
) -> Workload:
    """C or assembly files, to be built with our runtime."""
    if not sources:
        raise PkbenchError("--source needs at least one file")
    return _workload(
        sources[0],
        run or RunOptions(),
        sources=tuple(dict.fromkeys(path.absolute() for path in sources)),
        cflags=_split("--cflags", cflags),
        stack_bytes=STACK_BYTES,
        heap_bytes=HEAP_BYTES,
    )


def from_elf(path: Path, run: RunOptions | None = None) -> Workload:
    """A finished binary."""
    return _workload(path, run or RunOptions(), elf=path.absolute())


def _workload(main_file: Path, run: RunOptions, **program: Any) -> Workload:
    name = run.name.strip() if run.name is not None else _default_name(main_file)
    if _is_taken(name):
        raise PkbenchError(
            f"{name!r} is a built-in workload, whose results yours would replace; "
            "choose another --name"
        )
    # The guest has one flat folder, so an argument that is an input's path becomes its bare name.
    bare = {path: path.name for path in run.files}
    return Workload(
        info=WorkloadInfo(name, SUITE, description=main_file.name),
        folder=Path.cwd(),
        args=tuple(bare.get(Path(arg), arg) for arg in _split("--args", run.args)),
        files=tuple(InputFile(path.name, path=path.absolute()) for path in bare),
        stdin=InputFile("stdin", path=run.stdin.absolute()) if run.stdin else None,
        expect_exit=run.expect_exit,
        **program,
    )


def _default_name(path: Path) -> str:
    name = path.stem if path.suffix.lower() in (".c", ".s", ".elf") else path.name
    return f"{SUITE}.{name}" if _is_taken(name) else name


def _is_taken(name: str) -> bool:
    return any(workload.info.name.lower() == name.lower() for workload in shipped())


def _split(option: str, text: str) -> tuple[str, ...]:
    try:
        return tuple(shlex.split(text))
    except ValueError as error:
        raise PkbenchError(f"{option} {text!r}: {str(error).lower()}") from error
