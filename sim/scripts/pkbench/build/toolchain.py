"""Running the ARM cross tools so that their output depends on their inputs alone."""

import os
import re
import shutil
import subprocess
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import TypeVar

from pkbench.errors import PkbenchError, RunError

CC = "arm-none-eabi-gcc"
AR = "arm-none-eabi-ar"
OBJDUMP = "arm-none-eabi-objdump"
# With --gc-sections, a program holds only the functions and tables that it can reach.
SECTION_FLAGS = ("-ffunction-sections", "-fdata-sections")
CXX_SUFFIXES = (".cpp", ".cc", ".cxx", ".c++", ".C")
GLIBC_CC = "arm-linux-gnueabi-gcc"

_INSTALL = "sudo apt-get install gcc-arm-none-eabi libnewlib-arm-none-eabi"
_MESSAGE_LINES = 12

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


@cache
def compiler() -> str:
    """The versions of the compiler and its C library, as stored with each result."""
    for tool in (CC, AR, OBJDUMP):
        if not shutil.which(tool):
            raise PkbenchError(f"{tool} is not installed; run: {_INSTALL}")
    try:
        macros = run([CC, "-E", "-dM", "-include", "newlib.h", "-xc", os.devnull], Path("/"))
    except RunError as error:
        raise PkbenchError(f"{CC} cannot find newlib; run: {_INSTALL}") from error
    strings = dict(re.findall(r'^#define (\w+) "(.*)"$', macros, re.MULTILINE))
    return f"{CC} {strings.get('__VERSION__')}, newlib {strings.get('_NEWLIB_VERSION')}"


@cache
def identity() -> str:
    """For cache keys: also tells apart two installations that report the same versions."""
    version = compiler()
    if not (libc := _library_file(CC, "libc.a")):
        raise PkbenchError(f"{CC} cannot find newlib's libc.a; run: {_INSTALL}")
    return f"{version} {_stamps(CC, libc)}"


@cache
def glibc_identity() -> str:
    """The same for the compiler that links with glibc."""
    if shutil.which(GLIBC_CC) and (libc := _library_file(GLIBC_CC, "libc.a")):
        return _stamps(GLIBC_CC, libc)
    raise PkbenchError(
        f"{GLIBC_CC} or its glibc is not installed; "
        "run: sudo apt-get install gcc-arm-linux-gnueabi libc6-dev-armel-cross"
    )


def _library_file(driver: str, name: str) -> Path | None:
    path = Path(run([driver, f"-print-file-name={name}"], Path("/")).strip())
    return path if path.is_absolute() and path.is_file() else None


def is_cxx(sources: Iterable[str | Path]) -> bool:
    return any(str(source).endswith(CXX_SUFFIXES) for source in sources)


@cache
def has_cxx(driver: str) -> bool:
    return bool(_library_file(driver, "libstdc++.a"))


def require_cxx(driver: str = CC) -> None:
    if not has_cxx(driver):
        package = "libstdc++-arm-none-eabi-newlib" if driver == CC else "g++-arm-linux-gnueabi"
        raise PkbenchError(f"{driver} has no C++ library; run: sudo apt-get install {package}")


@cache
def own_folders() -> tuple[str, ...]:
    """The folders of the toolchain's headers, libraries and programs, each ending in a slash."""
    said = attempt([CC, "-E", "-v", "-xc", os.devnull], Path("/")).stderr.partition("<...>")[2]
    files = [run([CC, f"-print-file-name={name}"], Path("/")) for name in ("libc.a", "libgcc.a")]
    files.append(run([CC, "-print-prog-name=cc1"], Path("/")))
    folders = [*re.findall(r"^ (/.*)$", said, re.MULTILINE), *(Path(f).parent for f in files)]
    return tuple(f"{os.path.realpath(name)}/" for name in folders if Path(name).is_absolute())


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


def _stamps(driver: str, libc: Path) -> str:
    paths = (Path(shutil.which(driver) or driver), libc)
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
