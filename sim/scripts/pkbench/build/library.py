"""Compiling a library into archives, once for each set of flags."""

import inspect
import json
import os
import shutil
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from pkbench.build import cache, sources, static_sizes, toolchain
from pkbench.build.pin import Pin, load_pin
from pkbench.build.recipe import RecipeContext
from pkbench.catalog.functions import resolve
from pkbench.catalog.manifest import library_use
from pkbench.catalog.workload import LibraryUse
from pkbench.errors import PkbenchError, RunError
from pkbench.paths import cache_dir
from pkbench.targets import Toolchain

_RECIPES = "pkbench.build.recipes"

# Why cache entries could not be made. This process's other workloads do not try them again.
_failed: dict[Path, str] = {}


@dataclass(frozen=True)
class Library:
    """A compiled library. `include` and `defines` are for the code that uses it.

    `origin` stands for its sources and settings, and is the same in every build.
    """

    name: str
    version: str
    origin: str
    folder: Path
    include: tuple[Path, ...]
    defines: tuple[str, ...]
    is_cxx: bool

    def members(self) -> dict[Path, dict[str, static_sizes.Member]]:
        """The object files in each archive, with the archives in link order."""
        table = json.loads((self.folder / "members.json").read_text())
        return {
            self.folder / archive: {name: static_sizes.Member(*row) for name, row in rows.items()}
            for archive, rows in table.items()
        }


def pins_of(
    uses: Iterable[LibraryUse], suite_folder: Path, needed_by: tuple[str, ...] = ()
) -> list[Pin]:
    """The pins and all that they require, each before those that it requires."""
    pins: list[Pin] = []
    for use in uses:
        if use.name in needed_by:
            raise PkbenchError(f"the library {use.name} requires itself")
        pin = load_pin(use, suite_folder)
        pins.append(pin)
        pins += pins_of(map(library_use, pin.file.requires), suite_folder, (*needed_by, use.name))
    return [pin for index, pin in enumerate(pins) if pin not in pins[index + 1 :]]


def prepare(pin: Pin, tools: Toolchain) -> None:
    """Check that the library can be built, and download it."""
    if missing := [tool for tool in pin.file.tools if not shutil.which(tool)]:
        raise PkbenchError(
            f"building {pin.name} needs {', '.join(missing)}; "
            f"run: sudo apt-get install {' '.join(missing)}"
        )
    if toolchain.is_cxx(pin.file.sources):
        toolchain.require_cxx(tools)
    if pin.file.recipe:
        resolve(_RECIPES, pin.file.recipe)
    sources.obtain(pin)


def compile_all(
    uses: Iterable[LibraryUse], suite_folder: Path, tools: Toolchain, flags: tuple[str, ...]
) -> list[Library]:
    """The libraries, in link order."""
    return [_compile(pin, suite_folder, tools, flags) for pin in pins_of(uses, suite_folder)]


def usage_flags(libraries: Sequence[Library]) -> list[str]:
    """The flags for code that calls these libraries."""
    include = [folder for library in libraries for folder in library.include]
    return [
        *(f"-D{define}" for library in libraries for define in library.defines),
        *(f"-I{folder}" for folder in include),
        *toolchain.without_folders(include),
    ]


def _compile(pin: Pin, suite_folder: Path, tools: Toolchain, flags: tuple[str, ...]) -> Library:
    required = compile_all(map(library_use, pin.file.requires), suite_folder, tools, flags)
    source = sources.obtain(pin)
    recipe = resolve(_RECIPES, pin.file.recipe) if pin.file.recipe else None

    def make(folder: Path) -> None:
        tree = folder / "tree"
        for layer in (source.folder, *pin.overlays):
            shutil.copytree(layer, tree, dirs_exist_ok=True)
        if recipe:
            recipe(RecipeContext(tree, (*flags, *toolchain.SECTION_FLAGS), pin.params, tools))
        table = {}
        if pin.file.sources:
            table["library.a"] = _archive(pin, tree, tools, [*flags, *usage_flags(required)])
        for name in pin.file.archives:
            counts = static_sizes.instructions_by_object([tree / name], tools)
            table[f"tree/{name}"] = {member: (count, None) for member, count in counts.items()}
        (folder / "members.json").write_text(json.dumps(table))

    overlaid = cache.folder_hashes(pin.overlays)
    key = cache.key_of(
        toolchain.identity(tools),
        flags,
        source.folder.name,
        pin.file.model_dump(exclude={"licence", "download"}),
        pin.params,
        overlaid,
        cache.file_hash(Path(inspect.getfile(inspect.unwrap(recipe)))) if recipe else None,
        [library.folder.name for library in required],
    )
    folder = _entry(pin, key, make)
    include = tuple(folder / "tree" / name for name in pin.file.include)
    settings = [pin.params, pin.file.sources, pin.file.defines, pin.file.cflags]
    origin = cache.key_of(source.folder.name, overlaid, settings)
    is_cxx = toolchain.is_cxx(pin.file.sources)
    return Library(pin.name, source.version, origin, folder, include, pin.file.defines, is_cxx)


def _entry(pin: Pin, key: str, make: Callable[[Path], None]) -> Path:
    name = f"{pin.name}-{key}"
    place = cache_dir() / name
    if place not in _failed:
        try:
            return cache.entry("libraries", name, make)
        except RunError as error:
            # Clusters' module systems set such variables too, to an installed library.
            variable = pin.download.env
            origin = f" from the sources in {variable}" if os.environ.get(variable) else ""
            _failed[place] = f"cannot build the library {pin.name}{origin}: {error}"
    raise RunError(_failed[place])


def _archive(
    pin: Pin, tree: Path, tools: Toolchain, flags: Sequence[str]
) -> dict[str, tuple[int, int | None]]:
    """Make library.a beside the tree. Returns each member's instructions and source lines."""
    files: dict[str, Path] = {}
    for pattern in pin.file.sources:
        found = [path.relative_to(tree) for path in sorted(tree.glob(pattern))]
        if not found:
            raise RunError(f"the sources of {pin.name} have no file {pattern}")
        files |= {f"{'-'.join(path.parts)}.o": path for path in found}
    objects = tree.parent / "objects"
    objects.mkdir()
    command = [
        *tools.driver,
        *(f"-I{name}" for name in pin.file.include),
        *flags,
        *toolchain.SECTION_FLAGS,
        *(f"-D{define}" for define in pin.file.defines),
        *pin.file.cflags,
        "-w",
        "-pipe",
    ]
    for_cxx = _precompiled(pin.file.precompile, command, tree, objects)

    def compile_one(name: str) -> None:
        extra = for_cxx if toolchain.is_cxx([files[name]]) else []
        toolchain.run([*command, *extra, "-c", files[name], "-o", objects / name], tree)

    toolchain.in_parallel(
        compile_one, sorted(files, key=lambda name: -(tree / files[name]).stat().st_size)
    )
    toolchain.run([tools.tool("ar"), "rcsD", "../library.a", *files], objects)
    shutil.rmtree(objects)
    counts = static_sizes.instructions_by_object([tree.parent / "library.a"], tools)
    return {
        name: (counts[name], static_sizes.source_lines([tree / path]))
        for name, path in files.items()
    }


def _precompiled(
    headers: Sequence[str], command: Sequence[str], tree: Path, folder: Path
) -> list[str]:
    """The flags that give a C++ source these headers, already parsed."""
    if not headers:
        return []
    header = folder / "precompiled.h"
    header.write_text("".join(f"#include <{name}>\n" for name in headers))
    toolchain.run([*command, "-xc++-header", header, "-o", f"{header}.gch"], tree)
    return ["-include", str(header)]
