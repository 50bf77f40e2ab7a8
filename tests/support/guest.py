"""Small guest programs for tests, from a C snippet or from bare assembly."""

import hashlib
from pathlib import Path

from pkbench import build
from pkbench.build import cache, toolchain
from pkbench.catalog import InputFile, LibraryUse, Workload
from pkbench.program import Program, WorkloadInfo
from pkbench.targets.arm import NEWLIB


def _source(name: str, text: str) -> Path:
    """The text as a file at a path that depends on it alone, so that its build stays cached."""
    key = hashlib.sha256(f"{name}\n{text}".encode()).hexdigest()[:24]
    return cache.entry("snippets", key, lambda folder: (folder / name).write_text(text)) / name


def from_c(
    source: str, *, args=(), files=None, stdin=b"", profile="O2", libraries=(), **settings
) -> Program:
    """C with a `main`, on our runtime. `settings` are fields of Workload, such as `cflags`."""
    path = _source("snippet.c", source)
    workload = Workload(
        info=WorkloadInfo("snippet", "test"),
        folder=path.parent,
        sources=(path,),
        libraries=tuple(map(LibraryUse, libraries)),
        args=tuple(args),
        files=tuple(InputFile(name, content) for name, content in (files or {}).items()),
        stdin=InputFile("stdin", stdin),
        **settings,
    )
    return build.build(workload, profile, seed=1).program


def from_assembly(body: str, *, add_exit=True, flags=()) -> Program:
    """ARM assembly that starts at its first line, at 0x10000, with no runtime.

    `add_exit` appends `mov r7, #1; svc 0` to the text, which exits with status r0. The body may
    define `.data` and `.bss`, which start at 0x100000.
    """
    ending = ".text\nmov r7, #1\nsvc 0\n" if add_exit else ""
    text = f".syntax unified\n.text\n.global _start\n.type _start, %function\n_start:\n{body}\n"
    source = _source("snippet.s", text + ending)

    def make(folder: Path) -> None:
        command = [NEWLIB.cc, "-mcpu=xscale", *flags]
        toolchain.run([*command, "-c", source, "-o", "snippet.o"], folder)
        layout = "-Wl,-Ttext=0x10000,-Tdata=0x100000"
        toolchain.run([*command, "-nostdlib", layout, "snippet.o", "-o", "program.elf"], folder)

    key = cache.key_of(toolchain.identity(NEWLIB), source, flags)
    elf = (cache.entry("snippets", key, make) / "program.elf").read_bytes()
    return Program(elf, ("program.elf",))
