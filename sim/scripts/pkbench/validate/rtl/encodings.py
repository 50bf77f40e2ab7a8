"""The formats of RV32IMC instructions, as the RISC-V manual draws them, and the least ELF file."""

import struct

LOAD, FENCE, IMMEDIATE, AUIPC, STORE, REGISTER = 0x03, 0x0F, 0x13, 0x17, 0x23, 0x33
LUI, BRANCH, JALR, JAL, SYSTEM = 0x37, 0x63, 0x67, 0x6F, 0x73


def scattered(value: int, lowest: int, bits: tuple[int, ...]) -> int:
    """These bits of a value, listed from the left as the manual does, placed from `lowest` up."""
    return sum((value >> bit & 1) << place for place, bit in enumerate(reversed(bits), lowest))


def i_type(opcode: int, function: int, rd: int, rs1: int, immediate: int) -> int:
    return (immediate & 0xFFF) << 20 | rs1 << 15 | function << 12 | rd << 7 | opcode


def r_type(upper: int, function: int, rd: int, rs1: int, rs2: int) -> int:
    return i_type(REGISTER, function, rd, rs1, upper << 5 | rs2)


def store(width: int, rs2: int, rs1: int, offset: int) -> int:
    return i_type(STORE, width, offset & 31, rs1, offset & ~31 | rs2)


def branch(test: int, rs1: int, rs2: int, offset: int) -> int:
    high = scattered(offset, 5, (12, 10, 9, 8, 7, 6, 5))
    return i_type(BRANCH, test, scattered(offset, 0, (4, 3, 2, 1, 11)), rs1, high | rs2)


def jump(rd: int, offset: int) -> int:
    bits = (20, *range(10, 0, -1), 11, *range(19, 11, -1))
    return scattered(offset, 12, bits) | rd << 7 | JAL


def short_jump(rd: int, offset: int) -> int:
    return (0x2001 if rd else 0xA001) | scattered(offset, 2, (11, 4, 9, 8, 10, 6, 7, 3, 2, 1, 5))


def short_branch(test: int, rs1: int, offset: int) -> int:
    reach = scattered(offset, 10, (8, 4, 3)) | scattered(offset, 2, (7, 6, 2, 1, 5))
    return 0xC001 | test << 13 | (rs1 - 8) << 7 | reach


def short_immediate(opcode: int, rd: int, immediate: int) -> int:
    return opcode | (immediate >> 5 & 1) << 12 | rd << 7 | (immediate & 31) << 2


def elf(entry: int, code: tuple[int, bytes], data: tuple[int, bytes]) -> bytes:
    """An executable of two segments, each given as a page's address and its bytes."""
    executable, risc_v, readable, writable, runnable, page = 2, 243, 4, 2, 1, 0x1000
    header = b"\x7fELF\x01\x01\x01".ljust(16, b"\0")
    header += struct.pack("<2H5I6H", executable, risc_v, 1, entry, 52, 0, 0, 52, 32, 2, 40, 0, 0)
    contents = b""
    for (address, content), flags in ((code, readable | runnable), (data, readable | writable)):
        place, size = page + len(contents), len(content)
        header += struct.pack("<8I", 1, place, address, address, size, size, flags, page)
        contents += content + bytes(-size % page)
    return header.ljust(page, b"\0") + contents
