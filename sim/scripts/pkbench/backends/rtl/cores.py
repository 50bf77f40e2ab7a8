"""The cores whose RTL is pinned in sim/rtl/cores/, and building them and the harness."""

import functools
import shutil
import subprocess
import tempfile
import tomllib
from pathlib import Path
from typing import Any, Literal

from pkbench.build import cache, sources
from pkbench.build.pin import Download, Pin, PinFile
from pkbench.errors import PkbenchError
from pkbench.paths import DATA

_RTL = DATA / "sim" / "rtl"
_COMPILE = ("g++", "-std=c++20", "-O2", "-shared", "-fPIC", "-fvisibility=hidden")
# No pinned core is free of warnings, and a value that the RTL leaves unknown must not vary by run.
_VERILATE = (
    *("verilator", "--cc", "-O3", "--top-module", "top", "--no-timing", "--output-split", "0"),
    *("--x-assign", "0", "--x-initial", "0", "-Wno-fatal", "-Wno-lint", "-Wno-style"),
    "-Wno-BLKANDNBLK",
)


class Core(PinFile):
    """A pin whose `sources` are read first. Verilator finds other modules in `include`."""

    download: Download
    wrapper: str
    attached: tuple[str, ...] = ()
    """Our files that bind a module of ours into the core."""
    is_machine: bool = True
    """Whether a shipped machine has its name. Otherwise only a test of an extension runs on it."""
    bus: Literal["request-grant", "wishbone"] = "request-grant"
    inhibits_counters: bool = False
    """Whether mcycle stands still until mcountinhibit is cleared."""
    own_data_cache_bytes: int = 0
    """The size of a direct-mapped, write-through cache inside the core."""


def names() -> list[str]:
    pinned = sorted(path.stem for path in (_RTL / "cores").glob("*.toml"))
    return [name for name in pinned if described(name).is_machine]


@functools.cache
def described(name: str) -> Core:
    def fields(name: str) -> dict[str, Any]:
        own = tomllib.loads((_RTL / "cores" / f"{name}.toml").read_text())
        base = fields(own.pop("like")) if "like" in own else {}
        return base | own | {"download": base.get("download", {}) | own.get("download", {})}

    return Core.model_validate(fields(name))


def source_tree(name: str) -> sources.SourceTree:
    core = described(name)
    return sources.obtain(Pin(name, core, {}, core.download, {}, ()))


@functools.cache
def verilator_version() -> str:
    return " ".join(_run(["verilator", "--version"]).split()[:2])


def model_library(name: str) -> Path:
    """The verilated core. It takes about half a minute to build, the first time."""
    core, tree = described(name), source_tree(name).folder
    ours = [_RTL / "top.sv", *(_RTL / "cores" / each for each in (core.wrapper, *core.attached))]

    def make(folder: Path) -> None:
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            options = [f"-I{_RTL}", *(f"-D{each}" for each in core.defines)]
            options += [f"-I{each}" for each in core.include]
            _run([*_VERILATE, "--Mdir", scratch, *options, *core.sources, *map(str, ours)], tree)
            runtime = Path(_run(["verilator", "--getenv", "VERILATOR_ROOT"]).strip()) / "include"
            # As one unit, Verilator's headers are compiled once.
            parts = [runtime / "verilated.cpp", runtime / "verilated_threads.cpp"]
            parts += [*sorted(Path(scratch).glob("*.cpp")), _RTL / "model.cpp"]
            unit = Path(scratch) / "all.cc"
            unit.write_text("".join(f'#include "{part}"\n' for part in parts))
            folders = [f"-I{each}" for each in (scratch, runtime, runtime / "vltstd")]
            _run([*_COMPILE, "-w", *folders, str(unit), "-o", str(folder / "model.so")])

    read = [*ours, _RTL / "core_ports.svh", _RTL / "model.cpp", _RTL / "pins.hpp"]
    settings = (core.defines, core.sources, core.include, _VERILATE, _COMPILE)
    key = cache.key_of(tree.name, settings, verilator_version(), [*map(cache.file_hash, read)])
    return cache.entry("rtl", f"{name}-{key}", make) / "model.so"


def harness_key() -> str:
    return cache.key_of(cache.folder_hashes([_RTL]), _COMPILE)


def harness_library() -> Path:
    def make(folder: Path) -> None:
        _run([*_COMPILE, str(_RTL / "harness.cpp"), "-o", str(folder / "harness.so")])

    return cache.entry("rtl", f"harness-{harness_key()}", make) / "harness.so"


def _run(command: list[str], folder: Path | None = None) -> str:
    if not shutil.which(command[0]):
        raise PkbenchError(
            f"the rtl backend needs {command[0]} (sudo apt-get install {command[0]})"
        )
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise PkbenchError(f"{command[0]} cannot build the RTL harness:\n{done.stderr[-3000:]}")
    return done.stdout
