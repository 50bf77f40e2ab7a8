"""Running the cross tools so that their output depends on their inputs alone."""

import os
import re
import shutil
import subprocess
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from pkbench import targets
from pkbench.errors import PkbenchError, RunError
from pkbench.targets import Toolchain

if TYPE_CHECKING:
    from pkbench.catalog.workload import Workload

# With --gc-sections, a program holds only the functions and tables that it can reach.
SECTION_FLAGS = ("-ffunction-sections", "-fdata-sections")
CXX_SUFFIXES = (".cpp", ".cc", ".cxx", ".c++", ".C")

_ROOT = Path("/")
_MESSAGE_LINES = 12

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


def of(workload: "Workload") -> Toolchain:
    """Every step of a workload's build takes its tools from here."""
    target = targets.of(workload.core)
    if workload.variant.compiler == "gcc":
        return target.toolchain
    # That module runs its tools through this one.
    from pkbench.build.compilers import tools_with

    return tools_with(workload.variant.compiler, target.toolchain, target.flags(workload.core))


@cache
def compiler(tools: Toolchain) -> str:
    """The versions of the compiler and its C library, as stored with each result."""
    for tool in (tools.cc, tools.tool("ar"), tools.tool("objdump")):
        require(tool, tools)
    driver = tools.clang or tools.driver
    command = [*driver, "-E", "-dM", "-include", tools.version_header, "-xc", os.devnull]
    try:
        macros = dict(re.findall(r'^#define (\w+) "?(.*?)"?$', run(command, _ROOT), re.MULTILINE))
    except RunError as error:
        raise _missing(f"{tools.cc} cannot find {tools.libc}", tools.packages) from error
    name = f"{Path(tools.cc).name} {macros.get('__VERSION__')}"
    if tools.clang:
        name = f"clang {macros['__clang_version__'].split()[0]}"
    return f"{name}, {tools.libc} {macros.get(tools.version_macro)}"


@cache
def identity(tools: Toolchain) -> str:
    """For cache keys: also tells apart two installations that report the same versions."""
    version = compiler(tools)
    if not (libc := _library_file(tools, "libc.a")):
        raise _missing(f"{tools.cc} cannot find {tools.libc}'s libc.a", tools.packages)
    programs = [tools.cc, *tools.clang[:1]]
    if Path(tools.cc).is_absolute():
        # Whoever works on a GCC rebuilds this part of it, and not its driver.
        programs.append(run([tools.cc, "-print-prog-name=cc1"], _ROOT).strip())
    found = [Path(path) for path in map(shutil.which, programs) if path]
    return f"{version} {_stamps([*found, libc])}{''.join(tools.clang)}"


def require(tool: str, tools: Toolchain) -> None:
    if not shutil.which(tool):
        raise _missing(f"{tool} is not installed", tools.packages)


def _missing(cause: str, packages: str) -> PkbenchError:
    return PkbenchError(f"{cause}; run: sudo apt-get install {packages}")


def _library_file(tools: Toolchain, name: str) -> Path | None:
    path = Path(run([*tools.driver, f"-print-file-name={name}"], _ROOT).strip())
    return path if path.is_absolute() and path.is_file() else None


def is_cxx(sources: Iterable[str | Path]) -> bool:
    return any(str(source).endswith(CXX_SUFFIXES) for source in sources)


@cache
def has_cxx(tools: Toolchain) -> bool:
    return bool(_library_file(tools, "libstdc++.a"))


def require_cxx(tools: Toolchain) -> None:
    if not has_cxx(tools):
        cause = f"{tools.cc} has no C++ library"
        if not tools.cxx_packages:
            raise PkbenchError(f"{cause}, and Debian packages none for it")
        raise _missing(cause, tools.cxx_packages)


@cache
def own_folders(tools: Toolchain) -> tuple[str, ...]:
    """The folders of the toolchain's headers, libraries and programs, each ending in a slash."""
    headers = [name for d in (tools.driver, tools.clang) if d for name in header_folders(d, "c")]
    questions = ("-print-file-name=libc.a", "-print-file-name=libgcc.a", "-print-prog-name=cc1")
    files = [run([*tools.driver, question], _ROOT) for question in questions]
    folders = [*headers, *(str(Path(f).parent) for f in files)]
    return tuple(f"{os.path.realpath(name)}/" for name in folders if Path(name).is_absolute())


def header_folders(driver: Sequence[str], language: str) -> list[str]:
    """Where a compiler looks for <NAME>, in order."""
    said = attempt([*driver, "-E", "-v", f"-x{language}", os.devnull], _ROOT).stderr
    return list(map(os.path.realpath, re.findall(r"^ (/.*)$", said.partition("<...>")[2], re.M)))


def run(command: Sequence[str | Path], cwd: Path, env: Mapping[str, str] | None = None) -> str:
    """A tool's standard output."""
    done = attempt(command, cwd, env)
    if done.returncode:
        raise RunError(f"{Path(command[0]).name} failed:\n{_excerpt(done.stderr or done.stdout)}")
    return done.stdout


def without_folders(folders: Iterable[Path]) -> list[str]:
    """Flags that keep these folders' names out of `__FILE__`. The last match wins in GCC."""
    names = sorted({f"{folder}/" for folder in folders}, key=lambda name: (len(name), name))
    return [f"-ffile-prefix-map={name}=" for name in names]


def in_parallel(function: Callable[[_Item], _Result], items: Iterable[_Item]) -> list[_Result]:
    """`map`, with one tool running on each core. A failure cancels those not yet started."""
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return list(pool.map(function, items))


def environment() -> dict[str, str]:
    """All that a tool gets. A variable such as CPATH would bring in the host's headers."""
    kept = {k: os.environ[k] for k in ("PATH", "TMPDIR", "LD_LIBRARY_PATH") if k in os.environ}
    return {**kept, "LC_ALL": "C", "SOURCE_DATE_EPOCH": "0"}


def attempt(
    command: Sequence[str | Path], cwd: Path, env: Mapping[str, str] | None = None
) -> subprocess.CompletedProcess[str]:
    """Like `run`, for a caller that judges the exit status or reads standard error."""
    try:
        return subprocess.run(
            command,
            cwd=cwd,
            env={**environment(), **(env or {})},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            check=False,
        )
    except OSError as error:
        raise RunError(f"cannot run {Path(command[0]).name}: {error}") from error


def _stamps(paths: Sequence[Path]) -> str:
    return str([(path.stat().st_size, path.stat().st_mtime) for path in paths])


def _excerpt(messages: str) -> str:
    """The lines from the first error on, as warnings may come before it."""
    lines = messages.strip().splitlines()
    # The linker seldom says "error". collect2 then does, but gives no cause.
    lines = [line for line in lines if "ld returned 1 exit status" not in line] or lines
    for number, line in enumerate(lines):
        if re.search(r"error\b|undefined reference|multiple definition", line, re.IGNORECASE):
            return "\n".join(lines[number : number + _MESSAGE_LINES])
    return "\n".join(lines[-_MESSAGE_LINES:])
