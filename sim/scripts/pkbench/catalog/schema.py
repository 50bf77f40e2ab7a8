"""The manifest format. docs/own-programs.md describes each key."""

import shlex
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field


def _words(value: Any) -> Any:
    return shlex.split(value) if isinstance(value, str) else value


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


# Numbers may also be text, which is parsed once its variables are filled in.
Number = int | str
Names = Annotated[list[str], BeforeValidator(_listed)]
Words = Annotated[list[str | int], BeforeValidator(_words)]


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class FileEntry(_Table):
    name: str | None = None
    path: str | None = None
    shipped: str | None = None
    make: str | None = None
    text: str | None = None
    params: dict[str, Any] = {}


class Entry(_Table):
    """A `[[workload]]` table, or `[defaults]`."""

    name: str | None = None
    matrix: Names = []
    description: str = ""
    family: str = ""
    security_bits: Number | None = None
    cost: float | str | None = None
    tags: dict[str, str | int] = {}
    sources: Names = []
    elf: str | None = None
    include: Names = []
    headers: list[FileEntry] = []
    defines: Names = []
    cflags: Words = []
    libraries: Annotated[list[str | dict[str, Any]], BeforeValidator(_listed)] = []
    stack_bytes: Number | None = None
    heap_bytes: Number | None = None
    args: Words = []
    files: Annotated[list[FileEntry | str], BeforeValidator(_listed)] = []
    stdin: FileEntry | str | None = None
    expect_exit: Number = 0
    expect_stdout: str | None = None
    check: str | None = None
    params: dict[str, Any] = {}


class Manifest(_Table):
    suite: str | None = None
    builds: dict[str, str] = {}
    matrix: dict[str, list[dict[str, Any] | str | int]] = {}
    defaults: Entry = Entry()
    workload: list[Entry] = Field(min_length=1)
