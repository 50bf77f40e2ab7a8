"""Library pins: where a library's sources come from and how to compile them."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from pkbench import targets
from pkbench.catalog.template import fill
from pkbench.catalog.workload import LibraryUse
from pkbench.declaration import Choice
from pkbench.errors import PkbenchError
from pkbench.paths import BENCHMARKS
from pkbench.userfile import load_toml, read_text, suggestion

_TEXT_LISTS = ("sources", "archives", "include", "defines", "cflags")


class Download(BaseModel):
    """A package in a registry, and the part of it that holds the library.

    With the registry `none` there is no package, and the user's folder in `env` is the only source.
    """

    model_config = ConfigDict(frozen=True)

    registry: Literal["pypi", "cargo", "apt", "none"]
    package: str = Field(default="", pattern=r"^[A-Za-z0-9][\w.+-]*$")
    version: str = Field(default="", pattern=r"^[\w.+!-]+$")
    sha256: str = Field(default="", pattern=r"^[0-9a-f]{64}$")
    releases: tuple[Annotated[str, Field(pattern=r"^[a-z][a-z-]*$")], ...] = ()
    wheel: bool = False
    folder: str = "."
    unpack: tuple[str, ...] = ("*",)
    checksums: str | None = None
    env: str

    @model_validator(mode="after")
    def _fits_the_registry(self) -> Self:
        for key in ("package", "version", "sha256"):
            if self.registry != "none" and not getattr(self, key):
                raise ValueError(f"{key} is missing")
            if self.registry == "none" and getattr(self, key):
                raise ValueError(f'the registry "none" takes no {key}')
        if self.releases and self.registry != "apt":
            raise ValueError('only the registry "apt" has releases')
        if self.wheel and self.registry != "pypi":
            raise ValueError('only the registry "pypi" has wheels')
        return self


class PinFile(BaseModel):
    """The pin format. docs/own-programs.md describes each key."""

    model_config = ConfigDict(frozen=True)

    version: str
    licence: str
    download: Download | str
    overlay: tuple[str, ...] | None = None
    recipe: str | None = None
    params: dict[str, Any] = {}
    tools: tuple[str, ...] = ()
    cores: tuple[Annotated[str, Choice(tuple(targets.cores()))], ...] = ()
    sources: tuple[str, ...] = ()
    archives: tuple[str, ...] = ()
    include: tuple[str, ...] = (".",)
    defines: tuple[str, ...] = ()
    cflags: tuple[str, ...] = ()
    precompile: tuple[str, ...] = ()
    requires: tuple[str | dict[str, Any], ...] = ()


@dataclass(frozen=True)
class Pin:
    """A pin with its variables filled in and its references to other files followed."""

    name: str
    file: PinFile
    params: dict[str, Any]
    download: Download
    checksums: dict[str, str]
    overlays: tuple[Path, ...]


def load_pin(use: LibraryUse, suite_folder: Path) -> Pin:
    """The pin in the suite's own `libraries` folder, or else in ours."""
    path = _find(use.name, suite_folder)
    written = load_toml(path, PinFile)
    try:
        variables = {**written.params, **use.variables}
        params = {**fill(written.params, variables), **use.variables}
        filled = {key: tuple(map(str, fill(getattr(written, key), params))) for key in _TEXT_LISTS}
        requires = tuple(fill(written.requires, params))
        file = written.model_copy(update={**filled, "requires": requires})
        for name in (*file.sources, *file.archives):
            if not Path(name).parts or Path(name).is_absolute() or ".." in Path(name).parts:
                raise PkbenchError(f"{name!r} is not a path inside the library's tree")
    except PkbenchError as error:
        raise PkbenchError(f"{path}: {error}") from error

    download, owner = file.download, path
    if isinstance(download, str):
        owner = _find(download, suite_folder)
        download = load_toml(owner, PinFile).download
    if isinstance(download, str):
        raise PkbenchError(f"{path}: {owner.name} has no [download] table to share")

    overlays = tuple(path.parent / name for name in file.overlay or ())
    for folder in overlays:
        if not folder.is_dir():
            raise PkbenchError(f"{path}: the overlay {folder} is not a folder")
    if file.overlay is None and path.with_suffix("").is_dir():
        overlays = (path.with_suffix(""),)
    checksums = _read_checksums(owner.parent / download.checksums) if download.checksums else {}
    return Pin(use.name, file, params, download, checksums, overlays)


def _find(name: str, suite_folder: Path) -> Path:
    folders = (BENCHMARKS / "libraries", suite_folder / "libraries")
    pins = {path.stem.lower(): path for folder in folders for path in folder.glob("*.toml")}
    if name not in pins:
        raise PkbenchError(f"unknown library {name!r}; {suggestion(name, sorted(pins))}")
    return pins[name]


def _read_checksums(path: Path) -> dict[str, str]:
    """File name to hash, from a file in the format of `sha256sum`."""
    checksums = {}
    for line in filter(None, map(str.strip, read_text(path).splitlines())):
        match = re.fullmatch(r"([0-9a-fA-F]{64})\s+\*?(.+)", line)
        if not match:
            raise PkbenchError(f"{path}: {line[:80]!r} is not a SHA-256 and a file name")
        checksums[match[2]] = match[1].lower()
    return checksums
