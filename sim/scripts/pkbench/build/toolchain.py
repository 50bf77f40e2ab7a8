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
    libc = Path(run([CC, "-print-file-name=libc.a"], Path("/")).strip())
    if not libc.is_file():
        raise PkbenchError(f"{CC} cannot find newlib's libc.a; run: {_INSTALL}")
    driver = Path(shutil.which(CC) or CC)
    return f"{version} {[(p.stat().st_size, p.stat().st_mtime) for p in (driver, libc)]}"


@cache
def system_include() -> tuple[str, ...]:
    """The folders of the toolchain's own headers, each ending in a slash."""
    command = [CC, "-E", "-v", "-xc", os.devnull]
    said = _execute(command, Path("/"), {}).stderr.partition("#include <...>")[2]
    return tuple(
        f"{os.path.realpath(name)}/" for name in re.findall(r"^ (/.*)$", said, re.MULTILINE)
    )


def run(command: Sequence[str | Path], cwd: Path, env: Mapping[str, str] | None = None) -> str:
    """A tool's standard output. Variables such as CPATH and CFLAGS do not reach it."""
    done = _execute(command, cwd, env or {})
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


def _execute(
    command: Sequence[str | Path], cwd: Path, env: Mapping[str, str]
) -> subprocess.CompletedProcess[str]:
    kept = {k: os.environ[k] for k in ("PATH", "TMPDIR", "LD_LIBRARY_PATH") if k in os.environ}
    try:
        return subprocess.run(
            command,
            cwd=cwd,
            env={**kept, "LC_ALL": "C", "SOURCE_DATE_EPOCH": "0", **env},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            check=False,
        )
    except OSError as error:
        raise RunError(f"cannot run {Path(command[0]).name}: {error}") from error


def _excerpt(messages: str) -> str:
    """The lines from the first error on, as warnings may come before it."""
    lines = messages.strip().splitlines()
    # The linker seldom says "error". collect2 then does, but gives no cause.
    lines = [line for line in lines if "ld returned 1 exit status" not in line] or lines
    for number, line in enumerate(lines):
        if re.search(r"error\b|undefined reference|multiple definition", line, re.IGNORECASE):
            return "\n".join(lines[number : number + _MESSAGE_LINES])
    return "\n".join(lines[-_MESSAGE_LINES:])
