"""Measuring a program without running it: the static columns of the paper's Tables 7 and 8."""

import io
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from pkbench.build import secrets, toolchain
from pkbench.program import StaticSizes
from pkbench.targets import Toolchain

_OBJECT_HEADER = re.compile(r"^(.+):\s+file format .*$", re.MULTILINE)
# Literal pools disassemble as .word, .short and .byte.
_INSTRUCTION = re.compile(r"^ *[0-9a-f]+:\t[a-z]", re.MULTILINE)
_PLACED_SECTION = re.compile(
    r"^ (\S+)\s+0x[0-9a-f]+ +0x([0-9a-f]+) (.+)\(([^()]+)\)$", re.MULTILINE
)
_WRITABLE = 2
# Some processors keep small objects apart, in the sections whose names start with an s.
_CODE = (".text", ".rodata", ".srodata")
_DATA = (".data", ".bss", ".sdata", ".sbss")


@dataclass(frozen=True)
class Member:
    """One object file of a library. Its source is unknown if the library built itself."""

    instructions: int
    source_lines: int | None


def source_lines(paths: Iterable[Path]) -> int:
    """Lines of every kind, comments included, as the paper counts them."""
    return sum(len(secrets.as_measured(path).splitlines()) for path in paths)


def instructions_by_object(paths: Sequence[Path], tools: Toolchain) -> dict[str, int]:
    """The number of instructions in each object file, or in each member of an archive."""
    command = [tools.tool("objdump"), "-d", "--no-show-raw-insn", *map(str, paths)]
    _, *pieces = _OBJECT_HEADER.split(toolchain.run(command, paths[0].parent))
    counts: dict[str, int] = {}
    for name, listing in zip(pieces[::2], pieces[1::2], strict=True):
        counts[name] = counts.get(name, 0) + len(_INSTRUCTION.findall(listing))
    return counts


def of_elf(elf: bytes) -> StaticSizes:
    """Text is the read-only segments; data is the others, less our runtime's stack and heap."""
    # Imported here because it is slow to load and a cached build does not need it.
    from elftools.elf.elffile import ELFFile

    file = ELFFile(io.BytesIO(elf))  # type: ignore[no-untyped-call, unused-ignore]
    text_bytes = data_bytes = 0
    for segment in file.iter_segments("PT_LOAD"):
        if segment["p_flags"] & _WRITABLE:
            data_bytes += segment["p_memsz"]
        else:
            text_bytes += segment["p_memsz"]
    sections = {section.name: section.header for section in file.iter_sections()}
    if {".stack", ".heap"} <= sections.keys():
        # The heap starts on a page of its own; the gap before it is not data either.
        data_bytes = sum(
            header["sh_size"]
            for name, header in sections.items()
            if header["sh_flags"] & 3 == 3 and name not in (".stack", ".heap")
        )
    return StaticSizes(file_bytes=len(elf), text_bytes=text_bytes, data_bytes=data_bytes)


def of_link(
    elf: bytes,
    link_map: str,
    app_objects: Sequence[Path],
    archives: Mapping[Path, Mapping[str, Member]],
    tools: Toolchain,
) -> StaticSizes:
    """All but the application's source lines. A library file counts whole if any of it is kept."""
    linked: dict[tuple[str, str], Member] = {}
    code_bytes = 0
    placed = link_map.partition("Linker script and memory map")[2]
    for section, size, archive, name in _PLACED_SECTION.findall(placed):
        member = archives.get(Path(archive), {}).get(name)
        if member and int(size, 16) and section.startswith((*_CODE, *_DATA)):
            linked[archive, name] = member
            if section.startswith(_CODE):
                code_bytes += int(size, 16)
    lines = [member.source_lines for member in linked.values()]
    return replace(
        of_elf(elf),
        library_code_bytes=code_bytes,
        library_source_lines=None if None in lines else sum(filter(None, lines)),
        # With -flto, object files hold no instructions yet.
        app_static_instructions=sum(instructions_by_object(app_objects, tools).values()) or None,
        library_static_instructions=sum(member.instructions for member in linked.values()),
    )
