"""Our tools under the names that a Makefile calls, for one that ignores CC."""

import shlex
import sys
from pathlib import Path

from pkbench import targets
from pkbench.build import cache, driver

_COMPILERS = ("cc", "gcc", "c++", "g++")
_BINUTILS = ("ar", "ranlib", "nm", "objcopy", "objdump", "size")


def folder(machine_core: str | None, *, glibc: bool) -> Path:
    """A folder for the front of PATH. It is in the cache, since CMake remembers a tool's path."""
    core = machine_core or targets.DEFAULT_CORE
    tools = driver.toolchain_for(core, glibc=glibc)
    prefixes = ("", *targets.of(core).tool_aliases)
    # -P keeps the project's own files from being imported in place of Python's.
    ours = [sys.executable, "-P", "-m", "pkbench", "cc", *["--glibc"] * glibc]
    ours += [f"--machine={machine_core}"] if machine_core else []
    commands = {
        **dict.fromkeys(_COMPILERS, ours),
        **{name: [tools.tool(name)] for name in _BINUTILS},
        # The markers, the stack and the heap are found by their symbols.
        "strip": [tools.tool("strip"), "--strip-debug"],
    }

    def make(made: Path) -> None:
        for name, command in commands.items():
            for prefix in prefixes:
                script = made / (prefix + name)
                script.write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n')
                script.chmod(0o755)

    return cache.entry("aliases", cache.key_of(commands, prefixes), make)
