"""`pkbench doctor`."""

import os
import platform
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from importlib import metadata
from pathlib import Path

import typer

from pkbench import targets
from pkbench.backends import load_backend
from pkbench.build import toolchain
from pkbench.build.pin import load_pin
from pkbench.catalog import LibraryUse
from pkbench.cli import EXIT_BAD_INPUT
from pkbench.errors import PkbenchError
from pkbench.paths import BENCHMARKS, DATA, cache_dir
from pkbench.sweep import host
from pkbench.version import installed_version


@dataclass(frozen=True)
class _Need:
    """`find` describes what it found, or raises PkbenchError with the fix."""

    name: str
    find: Callable[[], str]
    only_for: str = ""


def command() -> None:
    """Say which tools were found, and how to get the others.

    The exit status is 2 if something that every sweep needs is missing.
    """
    print(f"pkbench {installed_version()} on Python {platform.python_version()}")
    print(f"{host.cores()} cores, {host.free_bytes() / 2**30:.1f} GB of free memory\n")
    ready = True
    for need in _needs():
        try:
            state, detail = "ok", need.find()
        except PkbenchError as error:
            state = "absent" if need.only_for else "MISSING"
            detail = f"needed only for {need.only_for}: {error}" if need.only_for else str(error)
            ready = ready and bool(need.only_for)
        print(f"{state:<8}{need.name:<17}{detail}")
    print("\nReady to sweep." if ready else "\nNot ready: mend what is MISSING.")
    if not ready:
        raise typer.Exit(EXIT_BAD_INPUT)


def _needs() -> list[_Need]:
    other_libraries = "libraries other than MIRACL"
    return [
        _Need("engine", partial(_backend, "fast")),
        *_tools_of_targets(),
        _Need("workloads", _data),
        _Need("cache", _cache),
        _Need("MIRACL", _miracl),
        _Need("host code", _host_code, "full speed"),
        _Need("gem5", partial(_backend, "gem5"), "--backend gem5"),
        _Need("Verilator", _verilator, "--backend rtl"),
        _Need("Dask", _dask, "--scheduler"),
        _Need("cargo", partial(_tool, "cargo", "cargo"), other_libraries),
        _Need("host cc", partial(_tool, "cc", "gcc"), other_libraries),
        _Need("make", partial(_tool, "make", "make"), "GMP"),
        _Need("m4", partial(_tool, "m4", "m4"), "GMP"),
        _Need("perl", partial(_tool, "perl", "perl"), "OpenSSL"),
    ]


def _backend(name: str) -> str:
    return load_backend(name).version()


def _verilator() -> str:
    from pkbench.backends.rtl.cores import verilator_version

    _tool("g++", "g++")
    return verilator_version()


def _host_code() -> str:
    from pkbench import _engine

    if not _engine.HAS_HOST_CODE:
        raise PkbenchError("the engine must be compiled on x86-64, with Xbyak's headers")
    return "hot blocks run as x86-64 code"


def _tools_of_targets() -> Iterator[_Need]:
    """Targets may share their tools. Only the default core's compiler is needed by every user."""
    by_compiler = {target.toolchain: target for target in reversed(targets.every())}
    for tools, target in reversed(by_compiler.items()):
        name, is_default = target.processor.split()[-1], targets.DEFAULT_CORE in target.cores
        only_for = () if is_default else (f"{target.title} machines",)
        yield _Need(f"{name} compiler", partial(_compiler, tools), *only_for)
        yield _Need(f"{name} C++", partial(_cxx, tools), "programs in C++")
        if glibc := target.glibc_toolchain:
            yield _Need(f"{name} glibc", partial(_glibc, glibc), "pkbench cc --glibc")
        qemu = target.qemu[0]
        yield _Need(qemu, partial(_tool, qemu, "qemu-user"), "the tests and the benchmark")


def _compiler(tools: targets.Toolchain) -> str:
    toolchain.identity(tools)
    return toolchain.compiler(tools)


def _cxx(tools: targets.Toolchain) -> str:
    toolchain.require_cxx(tools)
    return "libstdc++"


def _glibc(tools: targets.Toolchain) -> str:
    toolchain.identity(tools)
    return tools.cc


def _data() -> str:
    if not BENCHMARKS.is_dir():
        raise PkbenchError(f"{BENCHMARKS} does not exist; install pkbench again")
    return str(DATA)


def _cache() -> str:
    folder = cache_dir()
    nearest = next(path for path in (folder, *folder.parents) if path.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise PkbenchError(f"cannot write to {folder}; set PKBENCH_CACHE to another folder")
    return f"{folder} ({shutil.disk_usage(nearest).free / 2**30:.1f} GB free)"


def _miracl() -> str:
    download = load_pin(LibraryUse("miracl"), BENCHMARKS).download
    if chosen := os.environ.get(download.env, "").strip():
        if not Path(chosen).expanduser().exists():
            raise PkbenchError(f"{download.env} is {chosen}, which does not exist")
        return f"{chosen}, from {download.env}"
    if any(cache_dir().glob(f"sources/{download.package}-*")):
        return "in the cache"
    return f"will be downloaded on first use, unless {download.env} names a copy"


def _dask() -> str:
    try:
        return f"distributed {metadata.version('distributed')}"
    except metadata.PackageNotFoundError:
        raise PkbenchError("install pkbench with its `cluster` extra") from None


def _tool(name: str, package: str) -> str:
    if path := shutil.which(name):
        return path
    raise PkbenchError(f"run: sudo apt-get install {package}")
