"""The keys of a manifest that give a workload its files."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from pkbench.catalog import user_files
from pkbench.catalog.schema import FILE_SOURCES
from pkbench.catalog.workload import InputFile, Workload
from pkbench.errors import PkbenchError
from pkbench.paths import PARAMS
from pkbench.userfile import suggestion


def settings(fields: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    """Fields of `Workload`. `fields["<"]` is the file that `args` redirects its input from."""
    cwd = host_path(folder, str(fields["cwd"])) if "cwd" in fields else None
    stdin = _input(fields["stdin"], folder, "stdin") if "stdin" in fields else None
    if fields["<"] is not None:
        if stdin:
            raise PkbenchError("stdin and the < in args both give standard input; drop one")
        stdin = InputFile.standard_input(host_path(cwd or folder, str(fields["<"])))
    return {
        "cwd": cwd,
        "stdin": stdin,
        "redirects": fields["redirects"],
        "headers": tuple(_input(entry, folder) for entry in fields.get("headers", ())),
        "files": _files(fields.get("files", ()), folder, cwd),
    }


def chained(workloads: Sequence[Workload]) -> list[Workload]:
    """The workloads, each with those that must run before it to make its inputs."""
    done: list[Workload] = []
    places: dict[str, int] = {}
    for workload in workloads:
        needed: set[int] = set()
        for file in filter(None, (*workload.files, workload.stdin)):
            if file.producer is None:
                continue
            if file.producer not in places:
                hint = f"; {suggestion(file.producer, places)}" if places else ""
                raise PkbenchError(
                    f"{workload.info.name}: {file.name} is from {file.producer!r}, "
                    f"but no earlier workload has that name{hint}"
                )
            producer = done[places[file.producer]]
            needed |= {places[each.info.name] for each in (*producer.earlier, producer)}
        earlier = tuple(replace(done[place], earlier=()) for place in sorted(needed))
        places[workload.info.name] = len(done)
        done.append(replace(workload, earlier=earlier) if earlier else workload)
    return done


@cache
def host_path(folder: Path, name: str) -> Path:
    text = name.strip()
    if not text or "\0" in text:
        raise PkbenchError(f"{text!r} is not a file name")
    return Path(os.path.normpath(folder / os.path.expanduser(text)))  # noqa: PTH111


def _files(entries: Sequence[Any], folder: Path, cwd: Path | None) -> tuple[InputFile, ...]:
    """A file with no name of its own is where the host has it, seen from the working folder.

    Unless the manifest says which folder that is, the file also has its bare name, and only that
    if it lies outside the manifest's folder.
    """
    files: list[InputFile] = []
    also_bare: list[InputFile] = []
    for entry in entries:
        file = _input(entry, folder)
        named = isinstance(entry, dict) and entry.keys() & {"name", "shipped"}
        if (path := file.path) and not named:
            name = user_files.seen_from(cwd or folder, path)
            if cwd or not user_files.is_outside(name):
                file = replace(file, name=name)
            if not cwd and not path.is_dir():
                also_bare.append(file)
        files += user_files.with_contents(file)
    return tuple(user_files.with_bare_names(files, also_bare))


def _input(entry: Any, folder: Path, default_name: str | None = None) -> InputFile:
    table = entry if isinstance(entry, dict) else {"path": entry}
    name = str(table.get("name", "")).strip().removeprefix("./")
    if len(table.keys() & set(FILE_SOURCES)) != (0 if name.endswith("/") else 1):
        raise PkbenchError(
            "an input needs exactly one of path, shipped, make, text and from; "
            "an empty folder needs only a name that ends in /"
        )
    path = None
    if "path" in table:
        path = host_path(folder, str(table["path"]))
    elif "shipped" in table:
        path = host_path(PARAMS, str(table["shipped"]))
    name = name or ("from" not in table and default_name) or (path.name if path else "")
    if not name:
        raise PkbenchError("an input given as make, text or from needs a name")
    content = str(table["text"]).encode() if "text" in table else None
    make = str(table["make"]) if "make" in table else None
    producer = str(table["from"]).strip() if "from" in table else None
    return InputFile(name, content, path, make, table.get("params", {}), producer)
