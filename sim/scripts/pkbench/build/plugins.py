"""Compiling a user's plug-in for this host, once."""

import hashlib
import math
import os
import platform
import re
import shlex
import subprocess
import tempfile
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from pkbench import userfile
from pkbench.errors import PkbenchError, RunError
from pkbench.machine.model import reserved_names
from pkbench.machine.plugin import Parameter, Plugin
from pkbench.paths import DATA, cache_dir

INCLUDE = DATA / "sim" / "engine" / "include"
EXAMPLES = DATA / "sim" / "configs" / "plugins"

INSTRUCTION_NUMBERS = 8

_FLAGS = ("-std=c++20", "-O2", "-Wall", "-fPIC", "-shared", "-fvisibility=hidden", "-Wl,-z,defs")
_COSTS = ("storage_bytes", "area_mm2", "energy_pj")
_NAME = r"[a-z][a-z0-9_-]{0,39}"


def plugin_path(name_or_path: str | Path, folder: Path = Path()) -> Path:
    """A file, relative to `folder`, or else the shipped example of that name."""
    path = folder / Path(name_or_path).expanduser()
    examples = {userfile.fold(each.stem): each for each in EXAMPLES.glob("*.cpp")}
    return path if path.is_file() else examples.get(userfile.fold(str(name_or_path)), path)


def load_plugins(paths: Iterable[Path]) -> tuple[Plugin, ...]:
    """Each plug-in is named after its file."""
    found: dict[str, Plugin] = {}
    for path in paths:
        source = userfile.read_text(path)
        try:
            plugin = _described(userfile.fold(path.stem).replace("_", "-"), source)
        except PkbenchError as error:
            raise PkbenchError(f"{path}: {error}") from None
        if found.setdefault(plugin.name, plugin) != plugin:
            raise PkbenchError(f"two different plug-ins are named {plugin.name}")
    return tuple(found.values())


def _described(name: str, source: str) -> Plugin:
    from pkbench import _engine
    from pkbench.build.isolation import isolated

    if not re.fullmatch(_NAME, name) or name in reserved_names():
        raise PkbenchError(
            f"a plug-in is named after its file, and {name!r} is "
            + ("built in" if name in reserved_names() else "not a word of letters, digits and -")
            + "; rename the file"
        )
    path = str(library(name, source))
    said = isolated(lambda: _engine.describe_plugin(path), "the plug-in")
    parameters = tuple(Parameter(*each) for each in said["parameters"])
    names = [userfile.fold(each.name) for each in parameters]
    for each, folded in zip(parameters, names, strict=True):
        if not re.fullmatch(_NAME, each.name) or [*names, "source"].count(folded) > 1:
            raise PkbenchError(
                f"a parameter needs a lower-case name of its own, other than source, "
                f"not {each.name!r}"
            )
        if not each.low <= each.value <= each.high:
            raise PkbenchError(f"the default of {each.name} is not from {each.low} to {each.high}")
    if said["number"] >= INSTRUCTION_NUMBERS:
        raise PkbenchError(f"an instruction's number is from 0 to {INSTRUCTION_NUMBERS - 1}")
    if said["kind"] == "accelerator" and not said["functions"]:
        raise PkbenchError("an accelerator must name the function that it replaces")
    functions, ignored = tuple(said["functions"]), tuple(said["ignored"])
    number, has_cost = said["number"], bool(costs_in(said))
    return Plugin(name, said["kind"], source, parameters, number, functions, ignored, has_cost)


def costs_in(said: Mapping[str, Any]) -> dict[str, float]:
    """Those that a plug-in declared, in the engine's description of it."""
    costs = {key: said[key] for key in _COSTS if said[key] is not None}
    for key, cost in costs.items():
        if not math.isfinite(cost):
            raise PkbenchError(f"a plug-in's {key} must be a finite number, not {cost}")
    return costs


def library(name: str, source: str) -> Path:
    """The compiled plug-in. It sees no file of the user's but its own, which its id rests on."""
    compiler = tuple(shlex.split(os.environ.get("CXX") or "c++"))
    header = (INCLUDE / "pkbench" / "plugin.hpp").read_text(encoding="utf-8")
    identity = repr((source, header, _FLAGS, _version(compiler), platform.machine()))
    folder = cache_dir() / "plugins" / hashlib.sha256(identity.encode()).hexdigest()[:24]
    # A file is named by its hash, so a damaged one is passed over.
    for path in folder.glob("*.so"):
        if _named_by_hash(path) == path.name:
            return path
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        Path(scratch, f"{name}.cpp").write_text(source, encoding="utf-8")
        command = [*compiler, *_FLAGS, f"-I{INCLUDE}", f"{name}.cpp", "-o", "plugin"]
        done = subprocess.run(
            command, cwd=scratch, capture_output=True, text=True, errors="replace", check=False
        )
        if done.returncode != 0:
            raise RunError(f"the plug-in does not compile:\n{done.stderr.rstrip()[:6000]}")
        built = Path(scratch, "plugin")
        return built.replace(folder / _named_by_hash(built))


def _named_by_hash(path: Path) -> str:
    return f"{hashlib.sha256(path.read_bytes()).hexdigest()[:24]}.so"


@cache
def _version(compiler: tuple[str, ...]) -> bytes:
    try:
        return subprocess.run([*compiler, "--version"], capture_output=True, check=False).stdout
    except OSError:
        raise RunError(
            f"a plug-in needs a C++20 compiler, and {compiler[0]} cannot be run; install g++, or "
            "set CXX"
        ) from None
