"""Compiling a library into archives, once for each set of flags."""

import inspect
import json
import os
import shutil
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from pkbench.build import arguments, cache, inquiry, sources, static_sizes, toolchain
from pkbench.build.pin import Pin, load_pin
from pkbench.build.recipe import RecipeContext
from pkbench.build.runtime import RUNTIME
from pkbench.build.variants import Replacement, beside
from pkbench.catalog.functions import resolve
from pkbench.catalog.manifest import library_use
from pkbench.catalog.workload import LibraryUse
from pkbench.errors import PkbenchError, RunError
from pkbench.paths import cache_dir
from pkbench.targets import Toolchain

_RECIPES = "pkbench.build.recipes"
# Clang would ignore this, and has too few registers for the inline assembly that needs it.
_FOR_GCC = b"#pragma GCC target"

# Why cache entries could not be made. This process's other workloads do not try them again.
_failed: dict[Path, str] = {}


@dataclass(frozen=True)
class Changes:
    """What a variant does to libraries. Its `flags` come after a pin's own, and so win."""

    flags: tuple[str, ...] = ()
    replaced: tuple[Replacement, ...] = ()


_NO_CHANGES = Changes()


@dataclass(frozen=True)
class Library:
    """A compiled library. `include` and `defines` are for the code that uses it.

    `origin` stands for its sources and settings, and is the same in every build. `read` has
    the files that a variant brought into it.
    """

    name: str
    version: str
    origin: str
    folder: Path
    include: tuple[Path, ...]
    defines: tuple[str, ...]
    is_cxx: bool
    read: tuple[Path, ...] = ()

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
    uses: Iterable[LibraryUse],
    suite_folder: Path,
    tools: Toolchain,
    flags: tuple[str, ...],
    changes: Changes = _NO_CHANGES,
) -> list[Library]:
    """The libraries, in link order."""
    pins = pins_of(uses, suite_folder)
    return [_compile(pin, suite_folder, tools, flags, changes) for pin in pins]


def usage_flags(libraries: Sequence[Library]) -> list[str]:
    """The flags for code that calls these libraries."""
    include = [folder for library in libraries for folder in library.include]
    return [
        *(f"-D{define}" for library in libraries for define in library.defines),
        *(f"-I{folder}" for folder in include),
        *toolchain.without_folders(include),
    ]


def _compile(
    pin: Pin, suite_folder: Path, tools: Toolchain, flags: tuple[str, ...], changes: Changes
) -> Library:
    required = compile_all(map(library_use, pin.file.requires), suite_folder, tools, flags, changes)
    replaced = {each.original: each.file for each in changes.replaced if each.library == pin.name}
    extra = [*changes.flags, *beside(changes.replaced)]
    # Changed code may call what pkbench.h declares, such as a custom instruction.
    extra += [f"-idirafter{RUNTIME}"] * bool(extra)
    source = sources.obtain(pin)
    recipe = resolve(_RECIPES, pin.file.recipe) if pin.file.recipe else None

    def make(folder: Path) -> None:
        tree = folder / "tree"
        for layer in (source.folder, *pin.overlays):
            shutil.copytree(layer, tree, dirs_exist_ok=True)
        for original, file in replaced.items():
            shutil.copyfile(file, tree / original)
        if recipe:
            # A recipe that makes no archive only prepares sources, which get the changes below.
            given = (*flags, *toolchain.SECTION_FLAGS, *(extra if pin.file.archives else ()))
            recipe(RecipeContext(tree, given, pin.params, tools))
        table = {}
        if pin.file.sources:
            own_flags = [*flags, *usage_flags(required)]
            table["library.a"] = _archive(pin, tree, tools, own_flags, extra)
        for name in pin.file.archives:
            counts = static_sizes.instructions_by_object([tree / name], tools)
            table[f"tree/{name}"] = {member: (count, None) for member, count in counts.items()}
        (folder / "members.json").write_text(json.dumps(table))

    overlaid = cache.folder_hashes(pin.overlays)
    overlaid += [(str(original), cache.file_hash(file)) for original, file in replaced.items()]
    key = cache.key_of(
        toolchain.identity(tools),
        (*flags, *extra),
        source.folder.name,
        pin.file.model_dump(exclude={"licence", "download"}),
        pin.params,
        overlaid,
        cache.file_hash(Path(inspect.getfile(inspect.unwrap(recipe)))) if recipe else None,
        [library.folder.name for library in required],
    )
    folder = _entry(pin, key, make, _is_current if extra else None)
    include = tuple(folder / "tree" / name for name in pin.file.include)
    settings = [pin.params, pin.file.sources, pin.file.defines, pin.file.cflags]
    origin = cache.key_of(source.folder.name, overlaid, settings)
    is_cxx = toolchain.is_cxx(pin.file.sources)
    read = (*replaced.values(), *map(Path, _read_outside(folder)))
    return Library(
        pin.name, source.version, origin, folder, include, pin.file.defines, is_cxx, read
    )


def _read_outside(folder: Path) -> dict[str, str]:
    """The hash of each file outside its tree that a variant's library was compiled from."""
    record = folder / "read.json"
    return dict(json.loads(record.read_text())) if record.exists() else {}


def _is_current(folder: Path) -> bool:
    return all(cache.file_hash(Path(name)) == was for name, was in _read_outside(folder).items())


def _entry(
    pin: Pin, key: str, make: Callable[[Path], None], is_current: Callable[[Path], bool] | None
) -> Path:
    name = f"{pin.name}-{key}"
    place = cache_dir() / name
    if place not in _failed:
        try:
            return cache.once(name, lambda: cache.entry("libraries", name, make, is_current))
        except RunError as error:
            # Clusters' module systems set such variables too, to an installed library.
            variable = pin.download.env
            origin = f" from the sources in {variable}" if os.environ.get(variable) else ""
            _failed[place] = f"cannot build the library {pin.name}{origin}: {error}"
    raise RunError(_failed[place])


def _archive(
    pin: Pin, tree: Path, tools: Toolchain, flags: Sequence[str], extra: Sequence[str]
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
    options = [
        *(f"-I{name}" for name in pin.file.include),
        *flags,
        *toolchain.SECTION_FLAGS,
        *(f"-D{define}" for define in pin.file.defines),
        *pin.file.cflags,
        *extra,
        "-w",
        "-pipe",
    ]
    # The compiler does not list the headers that went into a precompiled one.
    parsed = () if extra else pin.file.precompile
    for_cxx = _precompiled(parsed, [*(tools.clang or tools.driver), *options], tree, objects)

    def compile_one(name: str) -> None:
        source = files[name]
        is_gccs = tools.clang and (tree / source).read_bytes().startswith(_FOR_GCC)
        driver = tools.driver if is_gccs else tools.driver_for(source)
        command = [*driver, *arguments.for_driver(options, tools, source)]
        command += for_cxx if toolchain.is_cxx([source]) else []
        command += ["-MD"] * bool(extra)
        toolchain.run([*command, "-c", source, "-o", objects / name], tree)

    toolchain.in_parallel(
        compile_one, sorted(files, key=lambda name: -(tree / files[name]).stat().st_size)
    )
    toolchain.run([tools.tool("ar"), "rcsD", "../library.a", *files], objects)
    if extra:
        rules = [os.fsdecode(rule.read_bytes()) for rule in objects.glob("*.d")]
        read = {path for rule in rules for path in inquiry.prerequisites(rule, tools, tree)}
        read.update(inquiry.named_by(extra, tools, tree))
        outside = {str(p): cache.file_hash(p) for p in read if not p.is_relative_to(cache_dir())}
        (tree.parent / "read.json").write_text(json.dumps(outside))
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
