"""Building with another compiler than a target's own."""

import hashlib
import os
import re
import shutil
from dataclasses import replace
from functools import cache
from pathlib import Path

from pkbench.build import toolchain
from pkbench.catalog.variant import USUAL_COMPILER, Variant
from pkbench.errors import PkbenchError
from pkbench.targets import Toolchain
from pkbench_analysis.rows.result import PLAIN

_ROOT = Path("/")
_CLANG = "clang"


def with_compiler(variant: Variant, typed: str, folder: Path, *, renamed: bool) -> Variant:
    """The compiler names a plain program's variant, and joins the name of one that is `renamed`.

    It may be typed as NAME=PATH.
    """
    label, equals, path = (typed := typed.strip()).partition("=")
    label, typed = (label, path) if equals and "/" not in label else ("", typed)
    if typed.lower() == USUAL_COMPILER:
        return replace(variant, compiler=USUAL_COMPILER)
    typed = _CLANG if typed.lower() == _CLANG else typed
    program = str(folder / Path(typed).expanduser()) if "/" in typed else typed
    if not shutil.which(program):
        cure = "give gcc, clang or the path of a compiler"
        cure = "run: sudo apt-get install clang" if typed == _CLANG else cure
        raise PkbenchError(f"there is no compiler {typed!r}; {cure}")
    name = variant.name
    if name == PLAIN or renamed:
        name = f"{name}+{label or label_of(program)}".removeprefix(f"{PLAIN}+")
    return replace(variant, name=name, compiler=program)


def label_of(program: str) -> str:
    """Two builds of one version, such as a patched one, are told apart by where they lie."""
    if re.fullmatch(r"clang(-[\d.]+)?", program):
        return program
    version = toolchain.run([program, "-dumpversion"], _ROOT).strip()
    place = hashlib.sha256(os.fsencode(shutil.which(program) or program)).hexdigest()[:4]
    return f"{_CLANG if _is_clang(program) else USUAL_COMPILER}-{version}-{place}"


@cache
def _is_clang(program: str) -> bool:
    macros = toolchain.attempt([program, "-E", "-dM", "-xc", os.devnull], _ROOT).stdout
    if "__GNUC__" not in macros:
        raise PkbenchError(f"{program} is neither GCC nor Clang")
    return "__clang__" in macros


@cache
def tools_with(program: str, usual: Toolchain, core_flags: tuple[str, ...]) -> Toolchain:
    """Another GCC brings its own C library. Clang compiles against the target's, and GCC links."""
    if _is_clang(program):
        toolchain.identity(usual)
        return replace(usual, clang=(program, *usual.clang_flags, *_headers(usual, core_flags)))
    if toolchain.attempt([program, *core_flags, "-E", "-xc", os.devnull], _ROOT).returncode:
        raise PkbenchError(f"{program} does not take {' '.join(core_flags)}: it is for other cores")
    found = Path(shutil.which(program) or program)
    prefix = str(found.with_name(re.sub(r"gcc(-[\d.]+)?$", "", found.name) + "ar")).removesuffix(
        "ar"
    )
    has_binutils = found.name != "gcc" and all(shutil.which(prefix + t) for t in ("ar", "objdump"))
    return replace(usual, cc=str(found), prefix=prefix if has_binutils else usual.prefix)


def _headers(usual: Toolchain, core_flags: tuple[str, ...]) -> list[str]:
    """The flags that find GCC's C and C++ libraries, but not the headers that are part of GCC."""
    for_c = toolchain.header_folders([*usual.driver, *core_flags], "c")
    for_cxx = toolchain.header_folders([*usual.driver, *core_flags], "c++")
    own = os.path.realpath(toolchain.run([usual.cc, "-print-file-name=include"], _ROOT).strip())
    return [
        "-nostdlibinc",
        *(word for name in for_cxx if name not in for_c for word in ("-cxx-isystem", name)),
        *(f"-idirafter{name}" for name in for_c if not name.startswith(own)),
    ]
