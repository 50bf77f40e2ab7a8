"""Reads an ARM ELF file into what the engine loads."""

import io
from collections.abc import Mapping
from dataclasses import dataclass

from elftools.elf.elffile import ELFFile
from elftools.elf.sections import SymbolTableSection

from pkbench.errors import PkbenchError


@dataclass(frozen=True)
class Segment:
    """`permissions` has 1 for read, 2 for write and 4 for execute."""

    address: int
    size: int
    data: bytes
    permissions: int


@dataclass(frozen=True)
class Function:
    name: str
    address: int
    size: int


@dataclass(frozen=True)
class Image:
    """`stack` and `heap` are empty unless the program has them inside its image."""

    segments: tuple[Segment, ...]
    entry: int
    symbols: Mapping[str, int]
    functions: tuple[Function, ...]
    stack: range
    heap: range

    def function_at(self, address: int) -> Function | None:
        before = [each for each in self.functions if each.address <= address]
        return before[-1] if before else None


def load(elf: bytes) -> Image:
    file = ELFFile(io.BytesIO(elf))
    if file["e_machine"] != "EM_ARM":
        raise PkbenchError("not an ARM program")
    segments = tuple(
        Segment(
            each["p_vaddr"],
            each["p_memsz"],
            each.data(),
            1 | each["p_flags"] & 2 | (each["p_flags"] & 1) << 2,
        )
        for each in file.iter_segments("PT_LOAD")
    )
    symbols = {}
    functions = []
    table = file.get_section_by_name(".symtab")
    for symbol in table.iter_symbols() if isinstance(table, SymbolTableSection) else ():
        symbols[symbol.name] = symbol["st_value"]
        if symbol["st_info"]["type"] == "STT_FUNC":
            functions.append(Function(symbol.name, symbol["st_value"] & ~1, symbol["st_size"]))
    return Image(
        segments,
        file["e_entry"],
        symbols,
        tuple(sorted(functions, key=lambda each: each.address)),
        range(symbols.get("__stack_limit", 0), symbols.get("__stack_top", 0)),
        range(symbols.get("__heap_start", 0), symbols.get("__heap_end", 0)),
    )
