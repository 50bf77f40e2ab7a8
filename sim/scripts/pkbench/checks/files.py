"""Whether a guest found its files. One that did not may have exited happily, with no work done."""

# Any text may come here as a path, and pathlib raises errors where os.path only says no.
# ruff: noqa: PTH110, PTH111, PTH120, PTH207, PTH208

import glob
import os
from collections.abc import Iterator
from fnmatch import fnmatchcase
from posixpath import join, normpath, relpath

from pkbench.catalog.user_files import possible_paths
from pkbench.catalog.workload import RESERVED_NAMES, Workload
from pkbench.errors import RunError
from pkbench.job import Output
from pkbench.program import HOME, Program
from pkbench_analysis.rows.wording import listing

_STDIN = "/dev/stdin"
# A C library looks for these by itself, and does without them.
_LIBRARY_PROBES = (
    "/etc/localtime",
    "/usr/share/zoneinfo/*",
    "/usr/*/locale/*",
    "/usr/lib/*gconv/*",
    "/proc/self/exe",
    "/proc/stat",
    "/proc/sys/*",
    "/sys/devices/system/cpu*",
)
# What pkbench itself leaves in a folder is no input.
_OUR_OWN = (*RESERVED_NAMES, "*.toml", "*.toml~", "results", "*.db", "*.db-*")
_MAX_NAMES = 20
_GIVE = "--file, or `files` in a manifest"


def refuse_withheld(workload: Workload, program: Program, output: Output) -> None:
    """Raises RunError if an argument names something of the user's that the guest did not get."""
    for name, wish in missed(workload, program, output).items():
        if wish == "renew" or not _is_named(name, program):
            continue
        if wish == "write" and _exists(workload, os.path.dirname(name) or "."):
            raise RunError(
                f"it could not create {name}, since it cannot reach the host's folders; "
                f"use a relative path, and give its folder with {_GIVE}"
            )
        if _exists(workload, name):
            raise RunError(f"it looked for {name}, which it was not given; add it with {_GIVE}")
    for name in _partly_listed(workload, program, output):
        if _is_named(name, program):
            raise RunError(f"it listed {name}, but was not given its files; add it with {_GIVE}")


def notes(workload: Workload, program: Program, output: Output) -> list[str]:
    """A sentence for each way in which the guest did not find what it looked for."""
    kinds: dict[str, list[str]] = {}
    for name, wish in missed(workload, program, output).items():
        if name == _STDIN:
            kind = "read standard input, which was empty (--stdin gives one)"
        elif wish == "write":
            kind = "could not create {}"
        elif wish != "renew" and not name.startswith("/") and _exists(workload, name):
            kind = "could not open {}, which you have but did not give it (--file does)"
        elif wish != "look" or _is_named(name, program):
            kind = "could not open {}"
        else:
            continue
        kinds.setdefault(kind, []).append(name)
    if listed := list(_partly_listed(workload, program, output)):
        kinds["listed {}, where you have files that it was not given (--file does)"] = listed
    return [
        "the program " + kind.format(listing([_shown(name) for name in names], _MAX_NAMES))
        for kind, names in kinds.items()
    ]


def missed(workload: Workload, program: Program, output: Output) -> dict[str, str]:
    """What the guest wanted of each path that it did not find, but for the expected ones.

    Trying a name before creating it is no failure, unless the guest tried to read a file that it
    then left behind, such as a cache. That wish is `renew`.
    """
    expected = (*workload.expect_missing, *_LIBRARY_PROBES, *[_STDIN] * bool(workload.stdin))
    left = {from_start(program, name) for name in output.files}
    claimed = {from_start(program, path) for path in output.use.claimed}
    found: dict[str, str] = {}
    for path, wish in output.use.missed.items():
        name = from_start(program, path)
        if name in left and wish == "read":
            found[name] = "renew"
        elif name not in claimed and name not in left and found.get(name) != "read":
            found[name] = wish
    return {name: wish for name, wish in found.items() if not _matches(name, expected)}


def from_start(program: Program, path: str) -> str:
    """A path of the guest's, from the folder that it starts in unless it lies outside its home."""
    if path.startswith("/") and not path.startswith(f"{HOME}/"):
        return normpath(path)
    # Any root would do that is deeper than a path can climb.
    root = "/_" * (path.count("..") + 1)
    return relpath(f"{root}/{path.removeprefix(HOME + '/')}", join(root, program.cwd))


def _partly_listed(workload: Workload, program: Program, output: Output) -> Iterator[str]:
    for folder in output.use.listed:
        name = from_start(program, folder)
        inside = [path for path in (*program.files, program.cwd) if path.startswith(folder)]
        given = {path.removeprefix(folder).partition("/")[0] for path in inside}
        host = workload.run_folder / name
        others = set(os.listdir(host)) - given if os.access(f"{host}/", os.R_OK) else ()
        withheld = any(not _matches(entry, _OUR_OWN) for entry in others)
        if withheld and not _matches(name, workload.expect_missing):
            yield name


def _is_named(name: str, program: Program) -> bool:
    """Whether an argument has the path in it, or a folder or a stem that the path is made from."""
    words = [*program.argv[1:], *program.env.values()]
    starts = [normpath(path) for word in words for path in possible_paths(word)]
    return (name != "." and any(name in word for word in words)) or any(
        name.startswith(start) and not name[len(start) :][:1].isalnum() for start in starts
    )


def _exists(workload: Workload, name: str) -> bool:
    """On the host, as it is or as a shell would have expanded it."""
    if name.startswith("/dev/") or "\0" in name:
        return False
    folder, expanded = workload.run_folder, os.path.expanduser(os.path.expandvars(name))
    return os.path.exists(folder / name) or any(glob.iglob(expanded, root_dir=folder))


def _matches(name: str, patterns: tuple[str, ...]) -> bool:
    return any(name == normpath(each) or fnmatchcase(name, normpath(each)) for each in patterns)


def _shown(name: str) -> str:
    return name[:200] if name.isprintable() else ascii(name[:200])
