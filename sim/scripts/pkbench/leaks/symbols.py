"""Where a binary's marks are, and whether its compiler and linker can have lost any.

A client request needs no symbol, so only calls of the two empty functions are found here.
"""

import io
import re
from dataclasses import dataclass

from elftools.elf.constants import SH_FLAGS
from elftools.elf.elffile import ELFFile
from elftools.elf.sections import SymbolTableSection

from pkbench.backends.engine import LeakQuery
from pkbench.errors import PkbenchError
from pkbench.targets import Target

SECRET, PUBLIC = "pkbench_secret", "pkbench_public"
CURE = "mark with pkbench_marks.h, which no optimiser can undo"

# A C name, or a C++ one outside any class or named namespace. Optimisers add the suffix.
_MARK = re.compile(
    rf"(?:_Z(?:N12_GLOBAL__N_1)?L?14)?(?P<mark>{SECRET}|{PUBLIC})(?:E?P\w+)?(?P<suffix>\..*)?"
)
# LTO renames a static function so. Any other suffix is that of a copy with other arguments.
_RENAMED = re.compile(r"(?:\.(?:lto_priv|llvm|__uniq|localalias))?(?:\.[0-9]+)*")


@dataclass(frozen=True)
class MarkFunctions:
    """`droppable` has the addresses of the marks whose calls Clang may have spoilt.

    It ignores `noipa`, so where it sees an empty body it drops the call or its arguments.
    """

    query: LeakQuery
    droppable: tuple[int, ...]


def mark_functions(name: str, elf: bytes, target: Target) -> MarkFunctions:
    """Raises PkbenchError if a call of a mark cannot be told from others, or read."""
    sections = list(ELFFile(io.BytesIO(elf)).iter_sections())
    symbols = [
        symbol
        for section in sections
        if isinstance(section, SymbolTableSection)
        for symbol in section.iter_symbols()
        if symbol["st_shndx"] != "SHN_UNDEF"
    ]
    marks: dict[int, str] = {}
    strong = set()
    for symbol in symbols:
        kind = symbol["st_info"]["type"]
        if kind in ("STT_FUNC", "STT_NOTYPE") and (found := _MARK.fullmatch(symbol.name)):
            if not _RENAMED.fullmatch(found["suffix"] or ""):
                raise PkbenchError(
                    f"{name} has {symbol.name}, a copy of a mark whose arguments the compiler has "
                    f"changed; {CURE}"
                )
            address = target.code_address(symbol["st_value"])
            marks[address] = found["mark"]
            if symbol["st_info"]["bind"] != "STB_WEAK":
                strong.add(address)
        elif kind == "STT_FUNC" and re.match(rf"_ZN.*14{SECRET}E", symbol.name):
            raise PkbenchError(f"{name} has {SECRET} in a class or a namespace; {CURE}")
    for symbol in symbols:
        mark = marks.get(target.code_address(symbol["st_value"]))
        if mark and symbol["st_info"]["type"] == "STT_FUNC" and mark not in symbol.name:
            raise PkbenchError(
                f"{name} has {mark} and {symbol.name} at one address; link it without --icf, or "
                f"{CURE}"
            )

    secret, public = (
        tuple(sorted(address for address, mark in marks.items() if mark == wanted))
        for wanted in (SECRET, PUBLIC)
    )
    constants = tuple(
        (each["sh_addr"], each["sh_addr"] + each["sh_size"])
        for each in sections
        if each["sh_size"]
        and each["sh_flags"] & SH_FLAGS.SHF_ALLOC
        and (not each["sh_flags"] & SH_FLAGS.SHF_WRITE or each.name.startswith(".data.rel.ro"))
    )
    by_clang = any(each.name == ".comment" and b"clang" in each.data() for each in sections)
    droppable = tuple(sorted(strong)) if by_clang else ()
    return MarkFunctions(LeakQuery(secret, public, constants), droppable)
