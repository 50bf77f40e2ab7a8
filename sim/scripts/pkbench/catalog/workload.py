"""A workload before it is built."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pkbench.errors import PkbenchError
from pkbench.program import WorkloadInfo

# A constant, so that the loader's stack is laid out alike whatever a workload is called.
ELF_NAME = "program.elf"
SEED_PLACEHOLDER = "{seed}"
MAX_INPUT_BYTES = 64 << 20


@dataclass(frozen=True)
class InputFile:
    """A file that the guest finds under `name`. Exactly one of the next three fields is set."""

    name: str
    content: bytes | None = None
    path: Path | None = None
    make: str | None = None
    params: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class LibraryUse:
    """A library pin, with the values of its variables."""

    name: str
    variables: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Workload:
    """How to build, run and check one program. It has `sources` or a finished `elf`.

    `folder` is where the compiler runs. `headers` are made for it to include. `profiles` renames
    build profiles for this workload.
    `cost` is a rough count of millions of instructions, to order jobs and bound them.
    """

    info: WorkloadInfo
    folder: Path
    sources: tuple[Path, ...] = ()
    elf: Path | None = None
    include: tuple[Path, ...] = ()
    headers: tuple[InputFile, ...] = ()
    defines: tuple[str, ...] = ()
    cflags: tuple[str, ...] = ()
    libraries: tuple[LibraryUse, ...] = ()
    profiles: Mapping[str, str] = field(default_factory=dict)
    stack_bytes: int = 64 << 10
    heap_bytes: int = 256 << 10
    args: tuple[str, ...] = ()
    files: tuple[InputFile, ...] = ()
    stdin: InputFile | None = None
    expect_exit: int = 0
    expect_stdout: Path | None = None
    check: str | None = None
    params: Mapping[str, Any] = field(default_factory=dict)
    cost: float = 10.0

    def __post_init__(self) -> None:
        name = self.info.name
        if not name.strip() or not name.isprintable() or len(name) > 200:
            raise PkbenchError(
                f"{name[:200]!r} cannot name a workload; use 1 to 200 characters, none invisible"
            )
        if bool(self.sources) == bool(self.elf):
            raise PkbenchError(f"{name} needs either sources or an elf")
        if not 0 <= self.expect_exit <= 255:
            raise PkbenchError(f"{name}: an exit status is 0 to 255, not {self.expect_exit}")
        if any("\0" in word for word in (*self.args, *self.defines, *self.cflags)):
            raise PkbenchError(f"{name}: an argument or flag holds a NUL character")
        names = [file.name for file in (*self.files, *self.headers)]
        for file in names:
            if "/" in file or not file.isprintable() or file in ("", ".", ".."):
                raise PkbenchError(f"{name}: input {file!r} needs a plain name, with no folder")
            if file in (ELF_NAME, "argv.json"):
                raise PkbenchError(f"{name}: the name {file} is reserved; rename that input")
            if names.count(file) > 1:
                raise PkbenchError(
                    f"{name}: two inputs are called {file}, and a guest sees them in one folder"
                )
