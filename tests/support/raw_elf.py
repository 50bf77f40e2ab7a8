"""ELF files put together from bytes, for code that no assembler wrote."""

import struct

from pkbench.program import Program

READ, WRITE, EXECUTE = 4, 2, 1
EABI_5_SOFT_FLOAT = 0x05000200
SYMBOL_TABLE, STRING_TABLE = 2, 3
GLOBAL, ABSOLUTE = 0x10, 0xFFF1
PAGE = 4096


def words(*values: int) -> bytes:
    return struct.pack(f"<{len(values)}I", *(value & 0xFFFFFFFF for value in values))


def halves(*values: int) -> bytes:
    return struct.pack(f"<{len(values)}H", *values)


def program(entry: int, *segments: tuple[int, bytes, int], **symbols: int) -> Program:
    """Each segment is an address, its bytes and its ELF flags."""
    headers = body = b""
    for address, data, flags in segments:
        body += bytes((address - len(body)) % PAGE)
        headers += words(1, PAGE + len(body), address, address, len(data), len(data), flags, PAGE)
        body += data

    table, names = bytes(16), b"\0.symtab\0"
    for name, value in symbols.items():
        table += words(len(names), value, 0) + halves(GLOBAL, ABSOLUTE)
        names += name.encode() + b"\0"
    at = PAGE + len(body)
    body += table + names
    sections = bytes(40)
    sections += words(1, SYMBOL_TABLE, 0, 0, at, len(table), 2, 1, 1, 16)
    sections += words(0, STRING_TABLE, 0, 0, at + len(table), len(names), 0, 0, 1, 0)

    header = b"\x7fELF\1\1\1".ljust(16, b"\0") + halves(2, 40)
    header += words(1, entry, 52, PAGE + len(body), EABI_5_SOFT_FLOAT)
    header += halves(52, 32, len(segments), 40, 3, 2)
    return Program((header + headers).ljust(PAGE, b"\0") + body + sections, ("program.elf",))
