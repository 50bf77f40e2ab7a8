"""A workload once it is built: everything needed to run it and to say where it came from."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class WorkloadInfo:
    """What the database records about a workload. It may be the original that `replaces` one."""

    name: str
    suite: str
    family: str = ""
    description: str = ""
    security_bits: int | None = None
    tags: Mapping[str, str] = field(default_factory=dict)
    replaces: str | None = None


@dataclass(frozen=True)
class StaticSizes:
    """Sizes of a program. Those that need its source are None for a finished binary."""

    file_bytes: int
    text_bytes: int
    data_bytes: int
    library_code_bytes: int | None = None
    app_source_lines: int | None = None
    library_source_lines: int | None = None
    app_static_instructions: int | None = None
    library_static_instructions: int | None = None


@dataclass(frozen=True)
class Program:
    """One ELF with its inputs. `argv[0]` is the ELF's file name, with no folder."""

    elf: bytes
    argv: tuple[str, ...]
    files: Mapping[str, bytes] = field(default_factory=dict)
    stdin: bytes = b""
    expect_exit: int = 0
    env: Mapping[str, str] = field(default_factory=dict)

    @property
    def elf_sha256(self) -> str:
        return hashlib.sha256(self.elf).hexdigest()


@dataclass(frozen=True)
class Built:
    """A program with its provenance. `source_sha256` is the same in every build of one version."""

    workload: WorkloadInfo
    program: Program
    build: str
    seed: int
    cflags: str
    compiler: str
    libraries: Mapping[str, str]
    sizes: StaticSizes
    source_sha256: str | None = None
