"""Finding the files of the user's that a guest is to be given, and naming them as it sees them."""

# Any text may come here as a path, and pathlib raises errors where os.path only says no.
# ruff: noqa: PTH112, PTH113

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from os.path import isdir, isfile, normpath, relpath
from pathlib import Path

from pkbench.catalog.workload import MAX_INPUT_BYTES, MAX_INPUTS, RESERVED_NAMES, InputFile
from pkbench.errors import PkbenchError


def possible_paths(argument: str) -> list[str]:
    """The parts of an argument that could name a file, as in `-iF`, `--in=F`, `@F` and `F,G`."""
    wholes = [argument, *[argument[2:]] * argument.startswith("-")]
    tails = [argument[match.end() :] for match in re.finditer("[=:@]", argument[:256])]
    pieces = [piece for whole in wholes for piece in re.split("[=:,@]", whole)]
    return [path for path in dict.fromkeys([*wholes, *tails, *pieces]) if path]


def seen_from(folder: Path, path: Path | str) -> str:
    """A path as a program that runs in `folder` would spell it."""
    return relpath(folder / path, folder)


def is_outside(name: str) -> bool:
    return name.partition("/")[0] == ".."


def with_contents(file: InputFile) -> list[InputFile]:
    """A file as it is, or a folder as all that is in it."""
    if not file.path or not isdir(file.path):
        return [file]
    found: list[InputFile] = []
    for each in _walk(file.path, file.name):
        found += [each] * (each.name not in RESERVED_NAMES)
        if len(found) > MAX_INPUTS:
            raise PkbenchError(f"{file.path} holds more than {MAX_INPUTS:,} files")
    return found


def with_bare_names(files: Sequence[InputFile], wanted: Iterable[InputFile]) -> list[InputFile]:
    """`files`, and each of `wanted` under its bare name too where nothing else has that name."""
    by_name: dict[str, list[InputFile]] = {}
    for file in wanted:
        by_name.setdefault(file.name.rpartition("/")[2], []).append(file)
    taken = {"", *RESERVED_NAMES, *(file.name.partition("/")[0] for file in files)}
    lone = {name: same[0] for name, same in by_name.items() if len(same) == 1}
    return [*files, *(replace(file, name=name) for name, file in lone.items() if name not in taken)]


def named_in(words: Iterable[str], folder: Path) -> list[InputFile]:
    """The files that relative paths in these words name, and the folders that they pass through."""
    found: dict[str, InputFile] = {}
    for path in (path for word in words for path in possible_paths(word) if path[0] != "/"):
        name = seen_from(folder, path)
        if is_input(folder / path) and name not in RESERVED_NAMES and name.isprintable():
            found[name] = InputFile(name, path=Path(normpath(folder / path)))
        # `../here/in.txt` needs the folder above, though its file is in this one.
        for parent in Path(path).parents[:-1]:
            if isdir(folder / parent) and (above := seen_from(folder, parent)) != ".":
                found[f"{above}/"] = InputFile(f"{above}/")
    return list(found.values())


def is_input(path: Path) -> bool:
    """Whether it is a file that a guest could be given."""
    return isfile(path) and os.access(path, os.R_OK) and path.stat().st_size <= MAX_INPUT_BYTES


def _walk(folder: Path, name: str) -> Iterator[InputFile]:
    def fail(error: OSError) -> None:
        raise PkbenchError(f"cannot read {error.filename}: {error.strerror}")

    for inner, folders, files in os.walk(folder, onerror=fail, followlinks=True):
        here = Path(inner)
        prefix = Path(name, here.relative_to(folder))
        if normpath(prefix) != ".":
            yield InputFile(f"{normpath(prefix)}/")
        folders.sort()
        # A link to a folder above would never end, so it is left empty.
        if here != folder and here.parent.resolve().is_relative_to(here.resolve()):
            folders.clear()
            continue
        for file in sorted(files):
            if isfile(here / file):
                yield InputFile(normpath(prefix / file), path=here / file)
