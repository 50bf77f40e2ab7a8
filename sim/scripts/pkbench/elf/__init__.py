"""Reads an ARM ELF file into what the engine loads, or says why it cannot run.

Every job comes this way, so the few tables needed are unpacked directly: a general reader takes
longer over a program's symbols than the engine takes to run a small kernel.
"""

import struct
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from pkbench.elf import firmware, target
from pkbench.elf.image import EXECUTE, READ, WRITE, Function, Image, Segment
from pkbench.elf.target import UnfitError
from pkbench.errors import PkbenchError

__all__ = ["EXECUTE", "READ", "WRITE", "Function", "Image", "Segment", "load"]

_HEADER = struct.Struct("<24xIII4x2xHHHH2x")
_LOAD, _DYNAMIC_LOADER = 1, 3
_CONTENT, _SYMBOL_TABLE, _ARM_ATTRIBUTES = 1, 2, 0x70000003
_LOADED, _HOLDS_CODE = 2, 4
_LABEL, _FUNCTION = 0, 2
_MAX_NAME_BYTES = 1024
_HIGHEST_ADDRESS = 0xC0000000


class _ProgramHeader(NamedTuple):
    type: int
    offset: int
    address: int
    physical_address: int
    file_size: int
    size: int
    flags: int
    alignment: int


class _Section(NamedTuple):
    name: int
    type: int
    flags: int
    address: int
    offset: int
    size: int
    link: int
    info: int
    alignment: int
    entry_size: int


def load(elf: bytes, core: str = target.XSCALE) -> Image:
    """Raises PkbenchError, with the cause and the flags that would work, for an unfit file."""
    try:
        return _load(elf, core)
    except UnfitError as cause:
        raise PkbenchError(f"{cause}; {target.advice(core)}") from None


def _load(elf: bytes, core: str) -> Image:
    target.check_identity(elf)
    entry, headers_at, sections_at, *shapes = _HEADER.unpack(_part(elf, 0, _HEADER.size))
    headers = [_ProgramHeader(*row) for row in _table(elf, headers_at, *shapes[:2], words=8)]
    sections = [_Section(*row) for row in _table(elf, sections_at, *shapes[2:], words=10)]
    attributes = next((each for each in sections if each.type == _ARM_ATTRIBUTES), None)
    target.check_build(
        elf,
        _part(elf, attributes.offset, attributes.size) if attributes else b"",
        core,
        dynamic=any(each.type == _DYNAMIC_LOADER for each in headers),
    )
    segments = _segments(elf, headers)
    symbols, functions = _symbols(elf, sections)
    starts = [s.address for s in sections if s.type == _CONTENT and s.flags & _LOADED and s.size]
    if core != target.XSCALE and (vectors := firmware.vector_table(segments, starts, entry)):
        # Each segment's bytes go at its load address, and the firmware copies those it must.
        stored = [h._replace(address=h.physical_address, size=h.file_size) for h in headers]
        image = firmware.image(_segments(elf, stored), segments, *vectors, core)
        return replace(image, symbols=symbols, functions=functions)
    if not any(entry & ~1 in each and each.permissions & EXECUTE for each in segments):
        raise UnfitError(f"the program starts at 0x{entry:08x}, where it has no code")
    _check_start_up(symbols, segments)
    loaded_headers = next(
        (
            range(start := each.address + headers_at - each.offset, start + 32 * len(headers))
            for each in headers
            if each.type == _LOAD and 0 < headers_at - each.offset + 1 <= each.file_size
        ),
        range(0),
    )
    stack, heap = _areas(symbols, segments)
    flash = sum(len(each.data) for each in segments)
    ram = sum(each.size for each in segments if each.permissions & WRITE) - len(stack) - len(heap)
    return Image(segments, entry, loaded_headers, symbols, functions, stack, heap, core, flash, ram)


def _damaged(what: str) -> UnfitError:
    return UnfitError(f"the ELF file is damaged: {what}")


def _part(elf: bytes, offset: int, size: int) -> bytes:
    if size and offset + size > len(elf):
        raise target.truncated(elf, offset + size)
    return elf[offset : offset + size]


def _table(elf: bytes, at: int, size: int, count: int, *, words: int) -> Iterator[tuple[int, ...]]:
    if count and size != 4 * words:
        raise _damaged(f"it has headers of {size} bytes, not {4 * words}")
    return struct.iter_unpack(f"<{words}I", _part(elf, at, size * count))


def _segments(elf: bytes, headers: Sequence[_ProgramHeader]) -> tuple[Segment, ...]:
    segments = []
    data_bytes = 0
    for each in headers:
        if each.type != _LOAD or each.size == each.file_size == 0:
            continue
        data = _part(elf, each.offset, each.file_size)
        data_bytes += len(data)
        if each.file_size > each.size or data_bytes > 2 * len(elf):
            raise _damaged(f"the segment at 0x{each.address:08x} has too many bytes")
        if each.address + each.size > _HIGHEST_ADDRESS:
            raise UnfitError(
                f"the program reaches 0x{each.address + each.size:08x}, and user memory ends at "
                f"0x{_HIGHEST_ADDRESS:08x}"
            )
        permissions = READ | (WRITE if each.flags & 2 else 0) | (EXECUTE if each.flags & 1 else 0)
        segments.append(Segment(each.address, each.size, data, permissions))
    segments.sort(key=lambda each: each.address)
    for lower, upper in pairwise(segments):
        if upper.address in lower:
            raise _damaged(f"two segments overlap at 0x{upper.address:08x}")
    return tuple(segments)


def _symbols(
    elf: bytes, sections: Sequence[_Section]
) -> tuple[dict[str, int], tuple[Function, ...]]:
    table = next((each for each in sections if each.type == _SYMBOL_TABLE), None)
    if table is None:
        return {}, ()
    if table.link >= len(sections) or table.size % 16:
        raise _damaged("its symbol table is malformed")
    names = _part(elf, sections[table.link].offset, sections[table.link].size)
    code_ends = {
        index: each.address + each.size
        for index, each in enumerate(sections)
        if each.flags & _HOLDS_CODE
    }
    symbols = {}
    code = []
    # Global symbols come last, and so hide local ones of the same name.
    rows = struct.iter_unpack("<IIIBxH", _part(elf, table.offset, table.size))
    for at, value, size, info, section in rows:
        if section == 0 or names[at : at + 1] in (b"", b"\0", b"$"):  # $a, $t and $d mark code
            continue
        end = names.find(b"\0", at, at + _MAX_NAME_BYTES)
        name = names[at : end if end >= 0 else at + _MAX_NAME_BYTES].decode(errors="replace")
        symbols[name] = value
        kind, is_global = info & 15, info >> 4 != 0
        if section in code_ends and (kind == _FUNCTION or (kind == _LABEL and is_global)):
            code.append((value & ~1, -size, name.startswith("_"), name, code_ends[section]))
    return symbols, _functions(sorted(code))


def _functions(code: Sequence[tuple[int, int, bool, str, int]]) -> tuple[Function, ...]:
    """`code` has each address, size negated, whether the name is private, name and section end."""
    functions: list[Function] = []
    for address, negated_size, _, name, section_end in code:
        last = functions[-1] if functions else None
        if last and address < last.address + last.size:
            continue  # an alias, or a label within it
        after = bisect_right(code, address, key=lambda each: each[0]) if not negated_size else 0
        end = min(code[after][0], section_end) if after < len(code) else section_end
        printable = name if name.isprintable() else ascii(name)
        functions.append(Function(printable, address, -negated_size or max(end - address, 0)))
    return tuple(functions)


def _check_start_up(symbols: Mapping[str, int], segments: Sequence[Segment]) -> None:
    """Without semihosting, newlib's start-up code puts the stack at `_stack`, in a board's RAM."""
    bare = "_mainCRTStartup" in symbols and "initialise_monitor_handles" not in symbols
    if bare and "_stack" in symbols and not any(symbols["_stack"] - 1 in each for each in segments):
        raise UnfitError("the program is for a bare board (nosys.specs), and has no stack here")


def _areas(symbols: Mapping[str, int], segments: Sequence[Segment]) -> tuple[range, range]:
    """The stack and the heap, as our linker script marks them."""
    stack = range(symbols.get("__stack_limit", 0), symbols.get("__stack_top", 0))
    heap = range(symbols.get("__heap_start", 0), symbols.get("__heap_end", 0))
    writable = [each for each in segments if each.permissions & WRITE]
    if all(area and any(area[-1] in each for each in writable) for area in (stack, heap)):
        return stack, heap
    return range(0), range(0)
