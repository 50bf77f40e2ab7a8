"""Our tools under the names that a Makefile calls, for one that ignores CC."""

import shlex
import sys
from collections.abc import Sequence
from pathlib import Path

from pkbench.build import cache, toolchain

_COMPILERS = ("cc", "gcc", "c++", "g++")
_BINUTILS = ("ar", "ranlib", "nm", "objcopy", "objdump", "size")
# Makefiles of the XScale's time call the cross tools by the second.
_PREFIXES = ("", "arm-linux-")


def folder(*, glibc: bool, flags: Sequence[str] = ()) -> Path:
    """A folder for the front of PATH. It is in the cache, since CMake remembers a tool's path."""
    target = (toolchain.GLIBC_CC if glibc else toolchain.CC).removesuffix("gcc")
    # -P keeps the project's own files from being imported in place of Python's.
    ours = [sys.executable, "-P", "-m", "pkbench", "cc", *(["--glibc"] if glibc else []), *flags]
    commands = {
        **dict.fromkeys(_COMPILERS, ours),
        **{name: [target + name] for name in _BINUTILS},
        # The markers, the stack and the heap are found by their symbols.
        "strip": [f"{target}strip", "--strip-debug"],
    }

    def make(made: Path) -> None:
        for name, command in commands.items():
            for prefix in _PREFIXES:
                script = made / (prefix + name)
                script.write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n')
                script.chmod(0o755)

    return cache.entry("aliases", cache.key_of(commands, _PREFIXES), make)
