"""Applying a variant: its flags, the files that it replaces, and its order of functions."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path

from pkbench.build import arguments, cache, inquiry, sources, toolchain
from pkbench.build.pin import Pin
from pkbench.catalog.variant import Variant
from pkbench.catalog.workload import Workload
from pkbench.errors import PkbenchError
from pkbench.userfile import read_text, suggestion
from pkbench_analysis.rows.wording import listing

# A path may follow one of these at once. Any other is a whole word, or follows a comma or a sign.
_JOINED = re.compile(r"(-[ILB]|-i(?:nclude|macros|quote|system|dirafter))(.+)")
_NAMES_NO_FILE = ("-D", "-U", "-l", "-u", "-x", "-m", "-O", "-std")
# The place in a runtime's linker script at which functions go in the order of their files.
_ANY_FUNCTION = "*(.text .text.*)"


@dataclass(frozen=True)
class Replacement:
    """`original` is a path in the tree of the `library`, or with none, a file of the workload."""

    name: str
    library: str | None
    original: Path
    file: Path


def flags_of(variant: Variant) -> tuple[str, ...]:
    """With whole paths, since each library is compiled in a folder of its own."""
    if not (folder := variant.folder):
        return ()
    words = arguments.expanded(variant.cflags, folder)
    return tuple(
        word
        if before in _NAMES_NO_FILE or word.startswith(_NAMES_NO_FILE)
        else _whole(word, folder)
        for before, word in zip(["", *words], words, strict=False)
    )


def _whole(word: str, folder: Path) -> str:
    def placed(part: str) -> str:
        return str(folder / part) if part and os.path.exists(folder / part) else part  # noqa: PTH110

    if joined := _JOINED.fullmatch(word):
        return joined[1] + placed(joined[2])
    return "".join(map(placed, re.split("([,=@])", word))) if word[:1] == "-" else placed(word)


def replacements(workload: Workload, pins: Sequence[Pin]) -> list[Replacement]:
    """Those of the variant's that name a file of this workload or of its libraries."""
    if not workload.variant.sources:
        return []
    files = {None: own_files(workload)} | {pin.name: _tree(pin) for pin in pins}
    compiled = {pin.name: pin for pin in pins}
    found = []
    for name, file in workload.variant.sources:
        named = [
            Replacement(name, owner, path, file)
            for owner, paths in files.items()
            for path in paths
            if f"/{path}".endswith(f"/{name}") or f"/{owner}/{path}" == f"/{name}"
        ]
        # A package may hold many schemes, each with a file of this name.
        near = [e for e in named if not e.library or _is_near(compiled[e.library], e.original)]
        if len(named := near or named) > 1:
            paths = [f"{e.library}/{e.original}" if e.library else str(e.original) for e in named]
            raise PkbenchError(
                f"{name} could be {listing(paths, 4, 'or')}; give more of its path, as PATH=FILE"
            )
        found += named
    return found


def refuse_idle(used: Iterable[tuple[Workload, Sequence[Pin]]]) -> None:
    """A file that replaces nothing in any workload would leave plain programs under a new name."""
    by_variant: dict[Variant, list[tuple[Workload, Sequence[Pin]]]] = {}
    for workload, pins in used:
        by_variant.setdefault(workload.variant, []).append((workload, pins))
    for variant, own in by_variant.items():
        found = {each.name for workload, pins in own for each in replacements(workload, pins)}
        for name in (name for name, _ in variant.sources if name not in found):
            workload, pins = own[0]
            known = [*own_files(workload), *(path for pin in pins for path in _tree(pin))]
            raise PkbenchError(
                f"the variant {variant.name} replaces {name}, but no chosen workload or library "
                f"has such a file; {suggestion(name, sorted({path.name for path in known}))}"
            )


def applied(workload: Workload, replaced: Sequence[Replacement]) -> Workload:
    """The workload as the compiler must see it."""
    changed = replace(workload, cflags=(*workload.cflags, *flags_of(workload.variant)))
    files = {each.original: each.file for each in replaced if not each.library}
    if not files:
        return changed
    # A source finds the header beside it before any other, so all of them are copied.
    files = {path: files.get(path, path) for path in own_files(workload)}

    def copy_of(path: Path, folder: Path) -> Path:
        return folder / os.path.abspath(path).lstrip("/")  # noqa: PTH100

    def make(folder: Path) -> None:
        for path, file in files.items():
            copy_of(path, folder).parent.mkdir(parents=True, exist_ok=True)
            copy_of(path, folder).write_bytes(file.read_bytes())

    key = cache.key_of({str(path): cache.file_hash(file) for path, file in files.items()})
    folder = cache.entry("replaced", key, make)
    searched = [*dict.fromkeys(source.parent for source in workload.sources), *workload.include]
    copied = dict.fromkeys([*workload.include, *_searched_by_flags(changed)])
    return replace(
        changed,
        sources=tuple(copy_of(source, folder) for source in workload.sources),
        include=tuple(copy_of(path, folder) for path in copied),
        cflags=(*changed.cflags, *(f"-idirafter{path}" for path in searched)),
    )


def _searched_by_flags(workload: Workload) -> list[Path]:
    words = zip(["", *workload.cflags], workload.cflags, strict=False)
    named = [word.removeprefix("-I") for before, word in words if "-I" in (before, word[:2])]
    return [workload.folder / name for name in named if name]


def beside(replaced: Sequence[Replacement]) -> list[str]:
    """The flags by which a replacing file finds the headers that lie beside it."""
    return [f"-idirafter{folder}" for folder in dict.fromkeys(e.file.parent for e in replaced)]


def own_files(workload: Workload) -> list[Path]:
    """Its sources, and the headers that they include from outside any library."""
    tools = toolchain.of(workload)
    flags = [*(f"-D{d}" for d in workload.defines), *(f"-I{path}" for path in workload.include)]
    # -MG passes over the headers of libraries, which are not built yet.
    command = [*tools.driver, *flags, *workload.cflags, "-MM", "-MG", *map(str, workload.sources)]

    def ask() -> list[Path]:
        rules = toolchain.attempt(command, workload.folder).stdout
        paths = [*workload.sources, *inquiry.prerequisites(rules, tools, workload.folder)]
        return list(dict.fromkeys(Path(os.path.normpath(path)) for path in paths))

    return cache.once((*command, workload.folder), ask)


def _tree(pin: Pin) -> list[Path]:
    layers = (sources.obtain(pin).folder, *pin.overlays)
    found = (p.relative_to(layer) for layer in layers for p in layer.rglob("*") if p.is_file())
    return cache.once(layers, lambda: sorted(set(found)))


def _is_near(pin: Pin, path: Path) -> bool:
    """Whether it lies in a folder from which the pin compiles or includes."""
    folders = [*(str(Path(pattern).parent) for pattern in pin.file.sources), *pin.file.include]
    return any(fnmatchcase(str(path.parent), str(Path(folder))) for folder in folders)


def function_names(order: Path) -> list[str]:
    """The names in an ordering file, which has one to a line, and comments after #."""
    names = [line.partition("#")[0].strip() for line in read_text(order).splitlines()]
    for name in filter(None, names):
        if not re.fullmatch(r"[A-Za-z_$][\w.$]*", name, re.ASCII):
            raise PkbenchError(f"{order}: {name[:80]!r} is not one function's name")
    if not any(names):
        raise PkbenchError(f"{order} names no function")
    return list(dict.fromkeys(filter(None, names)))


def ordered(script: str, names: Sequence[str]) -> str:
    """A linker script that puts these functions first. GCC gives `main` the prefix `startup`."""
    kinds = ("", "startup.", "hot.", "unlikely.")
    first = [f"*({' '.join(f'.text.{kind}{name}' for kind in kinds)})" for name in names]
    return script.replace(_ANY_FUNCTION, " ".join([*first, _ANY_FUNCTION]))


def refuse_unordered(names: Sequence[str], functions: Sequence[str], order: Path) -> None:
    """`functions` are the program's, by address. One file may serve workloads that lack some."""
    present = [name for name in names if name in functions]
    if not present:
        raise PkbenchError(f"the program has none of the functions that {order.name} names")
    for wanted, placed in zip(
        present, dict.fromkeys(filter(present.__contains__, functions)), strict=True
    ):
        if wanted != placed:
            raise PkbenchError(
                f"{wanted} has no section of its own, so {order.name} cannot place it; remove it"
            )
