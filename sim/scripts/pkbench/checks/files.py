"""Whether a guest found its files. One that did not may have exited happily, with no work done."""

# Any text may come here as a path, and pathlib raises errors where os.path only says no.
# ruff: noqa: PTH110, PTH111, PTH119, PTH207, PTH208

import glob
import os
import re
from collections.abc import Iterator
from dataclasses import replace
from fnmatch import fnmatchcase
from posixpath import join, normpath, relpath

from pkbench.catalog.user_files import possible_paths
from pkbench.catalog.workload import RESERVED_NAMES, Workload
from pkbench.checks.shortfall import Shortfall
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
    "/dev/tty",
    "/proc/self/exe",
    "/proc/stat",
    "/proc/sys/*",
    "/sys/devices/system/cpu*",
)
# What pkbench itself leaves in a folder is no input.
_OUR_OWN = (*RESERVED_NAMES, "*.toml", "*.toml~", "results", "*.db", "*.db-*")
_MAX_NAMES = 20
# By custom, a program has defaults for what these hold.
_SETTINGS = re.compile(r"\.[^.].*|[^.]*rc|.*\.(rc|cfg|cnf|conf|ini)|.*(config|settings).*")
# Giving up with a message takes a few thousand instructions.
LEAST_WORK = 20_000

_GIVE = "--file, or `files` in a manifest"
_WITHHELD = Shortfall(
    "missing-input", "the program looked for {}, which it was not given", f"add it with {_GIVE}"
)
_PARTLY_LISTED = Shortfall(
    "missing-input", "the program listed {}, but was not given its files", f"add it with {_GIVE}"
)
_NOT_FOUND = Shortfall(
    "missing-input",
    "the program could not open {}",
    f"give it with {_GIVE}, or list it in `expect_missing` there if it is optional",
)
_NOT_CREATED = Shortfall(
    "lost-output",
    "the program could not create {}",
    f"it cannot reach the host's folders, so use a relative path, and give its folder with {_GIVE}",
)
_EMPTY_STDIN = Shortfall(
    "empty-stdin",
    "the program read standard input, which was empty",
    "give it a file with --stdin, or --stdin /dev/null if it needs none",
)


def shortfalls(workload: Workload, program: Program, output: Output) -> list[Shortfall]:
    """What the guest went without, but for the files that it only probed for."""
    ways: dict[Shortfall, list[str]] = {}
    for name, wish in missed(workload, program, output).items():
        if way := _lack(workload, program, output, name, wish):
            ways.setdefault(way, []).append(name)
    if listed := list(_partly_listed(workload, program, output)):
        ways[_PARTLY_LISTED] = listed
    return [replace(way, cause=way.cause.format(_listed(names))) for way, names in ways.items()]


def probes(workload: Workload, program: Program, output: Output) -> list[str]:
    """A sentence on the files that the guest tried to read and did without, if there are any."""
    names = [
        name
        for name, wish in missed(workload, program, output).items()
        if wish != "look" and not _lack(workload, program, output, name, wish)
    ]
    return [f"the program did without {_listed(names)}"] if names else []


def notes(workload: Workload, program: Program, output: Output) -> list[str]:
    """All that there is to say of the guest's files, where the run is not being judged."""
    lacks = [f"{each.cause}; {each.cure}" for each in shortfalls(workload, program, output)]
    return lacks + probes(workload, program, output)


def _lack(
    workload: Workload, program: Program, output: Output, name: str, wish: str
) -> Shortfall | None:
    if name == _STDIN:
        return _EMPTY_STDIN
    if wish == "write":
        return _NOT_CREATED
    if wish == "renew":
        return None
    # The host's own /etc is no input, unless an argument says that it is.
    if (_is_named(name, program) or not name.startswith("/")) and _exists(workload, name):
        return _WITHHELD
    return None if _is_optional(program, output, name, wish) else _NOT_FOUND


def _is_optional(program: Program, output: Output, name: str, wish: str) -> bool:
    """Whether the guest only probed for a file that the user does not have either.

    No run can prove that. These are the signs, and docs/own-programs.md lists them.
    """
    use, base = output.use, os.path.basename(name)
    missed_at = max(at for path, at in use.missed_at.items() if from_start(program, path) == name)
    worked_on = use.instructions - missed_at >= LEAST_WORK
    stdout, stderr = (output.stream(descriptor, program) for descriptor in (1, 2))
    mentioned = any(os.fsencode(base) in said for said in (stdout, stderr))
    arguments = {normpath(path) for word in _words(program) for path in possible_paths(word)}
    read = {from_start(program, path) for path in use.consulted if program.files.get(path)}
    # Two arguments are two inputs, however alike their names: `msg.sig` does not stand for `msg`.
    stand_ins = map(os.path.basename, read - arguments if name in arguments else read)
    if worked_on and any(f"{other}.".startswith(f"{base}.") for other in stand_ins):
        # It searched some folders or some suffixes, and found the file.
        return True
    if name in arguments:
        return wish == "look" and worked_on and not mentioned
    was_brief = use.instructions < LEAST_WORK
    if name.startswith("/etc/") or _SETTINGS.fullmatch(base.lower()):
        return worked_on or not (mentioned or (was_brief and stderr))
    if wish == "look":
        did_nothing = was_brief and (stderr or not (stdout or output.files))
        return worked_on or not (mentioned or did_nothing)
    # Working on proves nothing here: it may have been with a key or a table of zeros.
    return False


def missed(workload: Workload, program: Program, output: Output) -> dict[str, str]:
    """What the guest wanted of each path that it did not find, but for the expected ones.

    Trying a name before creating it is no failure, unless the guest tried to read a file that it
    then left behind, such as a cache. That wish is `renew`.
    """
    expected = (*workload.expect_missing, *_LIBRARY_PROBES, *[_STDIN] * workload.needs_no_stdin)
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
    words = _words(program)
    starts = [normpath(path) for word in words for path in possible_paths(word)]
    return (name != "." and any(name in word for word in words)) or any(
        name.startswith(start) and not name[len(start) :][:1].isalnum() for start in starts
    )


def _words(program: Program) -> list[str]:
    return [*program.argv[1:], *program.env.values()]


def _exists(workload: Workload, name: str) -> bool:
    """On the host, as it is or as a shell would have expanded it."""
    if name.startswith("/dev/") or "\0" in name:
        return False
    folder, expanded = workload.run_folder, os.path.expanduser(os.path.expandvars(name))
    return os.path.exists(folder / name) or any(glob.iglob(expanded, root_dir=folder))


def _matches(name: str, patterns: tuple[str, ...]) -> bool:
    return any(name == normpath(each) or fnmatchcase(name, normpath(each)) for each in patterns)


def _listed(names: list[str]) -> str:
    return listing([_shown(name) for name in names], _MAX_NAMES)


def _shown(name: str) -> str:
    return name[:200] if name.isprintable() else ascii(name[:200])
