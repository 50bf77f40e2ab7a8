"""Compiling the code that stands between a guest's C library and the simulator."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pkbench.build import cache, toolchain
from pkbench.paths import BENCHMARKS
from pkbench.targets import Target, Toolchain

# It holds pkbench.h, which every target's programs include.
RUNTIME = BENCHMARKS / "runtime"

# The shipped workloads are sealed: they learn nothing of their host, even with the C++ library.
# Users' programs get more of POSIX too. Those built with glibc get only what pkbench.h declares.
Kind = Literal["sealed", "sealed-c++", "posix", "glibc"]

_FLAGS = ("-O2", "-fno-tree-loop-distribute-patterns", *toolchain.SECTION_FLAGS)
# Makefiles name these, and what we have of them is in the C library or in libpkbench.a.
_EMPTY_LIBRARIES = ("rt", "dl", "pthread", "atomic")
_NO_WARNING = "--no-warn-rwx-segments"

# GCC's driver reads these rules, so it alone decides whether a command links. It finds a name that
# ends in %s in the folder of -B.
_OWN_RUNTIME_SPECS = """\
*link:
+ %{{!r:--gc-sections -z max-page-size=4096 {layout}}}

*startfile:
{objects}

*endfile:
-T guest.ld%s

*link_gcc_c_sequence:
--start-group {libraries} %G %L --end-group
"""
_GLIBC_SPECS = "*lib:\n+ -lpkbench\n"


@dataclass(frozen=True)
class Runtime:
    """`objects` start a program. `flags` make GCC link them, and the rest of the runtime."""

    folder: Path
    objects: tuple[Path, ...]

    @property
    def flags(self) -> tuple[str, ...]:
        return (f"-B{self.folder}/", f"-specs={self.folder}/pkbench.specs")


def header_flags(kind: Kind, target: Target) -> list[str]:
    """The headers that complete the C library's."""
    sources = target.runtime
    return [f"-isystem{sources.folder / sources.posix}/include"] if kind == "posix" else []


def compiled(kind: Kind, target: Target, tools: Toolchain, core_flags: Sequence[str]) -> Runtime:
    sources = target.runtime
    command = [*tools.driver, *core_flags, *target.instruction_sets["usual"], *_FLAGS]
    command += [*["-DPKBENCH_POSIX"] * (kind == "posix"), *header_flags(kind, target)]
    objects = () if kind == "glibc" else sources.start_up

    def make(folder: Path) -> None:
        members = _members(kind, target)
        for name in (*objects, *members):
            toolchain.run([*command, "-c", name, "-o", folder / _object(name)], sources.folder)
        toolchain.run([tools.tool("ar"), "rcsD", "libpkbench.a", *map(_object, members)], folder)
        for name in _EMPTY_LIBRARIES if kind == "posix" else ():
            toolchain.run([tools.tool("ar"), "rcsD", f"lib{name}.a"], folder)
        (folder / "guest.ld").write_bytes((sources.folder / sources.linker_script).read_bytes())
        (folder / "pkbench.specs").write_text(_specs(kind, target, tools))

    identity = toolchain.identity(tools)
    # Installing the C++ library changes the rules for the link.
    has_cxx = kind != "sealed" and toolchain.has_cxx(tools)
    folders = tuple(dict.fromkeys((RUNTIME, sources.folder)))
    hashes = cache.once(folders, lambda: cache.folder_hashes(folders))
    recipe = cache.file_hash(Path(__file__))
    key = cache.key_of(identity, kind, command, has_cxx, recipe, repr(sources), hashes)
    folder = cache.entry("runtime", key, make)
    return Runtime(folder, tuple(folder / _object(name) for name in objects))


def _members(kind: Kind, target: Target) -> list[str]:
    """The sources of libpkbench.a, of which a program gets only those that it calls."""
    sources = target.runtime
    if kind == "posix":
        found = sorted((sources.folder / sources.posix).glob("*.c"))
        return [*sources.members, *(f"{sources.posix}/{path.name}" for path in found)]
    if kind == "sealed-c++":
        return [*sources.members, f"{sources.posix}/one_thread.c"]
    return list(sources.for_glibc if kind == "glibc" else sources.members)


def _object(source: str) -> str:
    return f"{Path(source).name}.o"


def _specs(kind: Kind, target: Target, tools: Toolchain) -> str:
    if kind == "glibc":
        cxx = toolchain.has_cxx(tools)
        return _GLIBC_SPECS + ("\n*libgcc:\n+ -lstdc++ -lm\n" if cxx else "")
    objects = " ".join(f"{_object(name)}%s" for name in target.runtime.start_up)
    layout = " ".join(target.runtime.layout)
    if kind != "posix":
        libraries = "-lpkbench" if kind == "sealed" else "-lpkbench -lm -lstdc++"
        return _OWN_RUNTIME_SPECS.format(layout=layout, objects=objects, libraries=libraries)
    # A nested function's trampoline is code on the stack. ld warns of that from version 2.39.
    layout += " --defsym=__executable_stack=1"
    if _NO_WARNING in toolchain.run([*tools.driver, "-nostdlib", "-Wl,--help"], Path("/")):
        layout += f" {_NO_WARNING}"
    cxx = toolchain.has_cxx(tools)
    libraries = "-lpkbench -lm -lstdc++" if cxx else "-lpkbench -lm"
    return _OWN_RUNTIME_SPECS.format(layout=layout, objects=objects, libraries=libraries)
