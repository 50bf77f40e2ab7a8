"""A tiny guest that shows two faults which only some versions of gem5 have.

A version number cannot tell, since users also run development and patched copies.
"""

from __future__ import annotations

import struct

_ROUNDS = 64
# An indirect jump that changes its target once. A BTB that adds a second entry for the jump, and
# keeps reading the first, mispredicts it ever after.
_CODE = (
    0xE3A05000 | _ROUNDS,  # mov r5, #_ROUNDS
    0xE28F4004,  # adr r4, first
    0xE12FFF14,  # loop: bx r4
    0xE1A00000,  # nop
    0xE24F4004,  # first: adr r4, later
    0xE2555001,  # later: subs r5, r5, #1
    0x1AFFFFFA,  # bne loop
    0xE3A00000,  # mov r0, #0
    0xE3A07001,  # mov r7, #1
    0xEF000000,  # svc 0, which is exit
)
_INSTRUCTIONS = 3 * _ROUNDS + 6
# A round takes 5 cycles if the jump is predicted, and 9 if not.
_MOST_CYCLES = 7 * _ROUNDS

_ADDRESS = 0x10000
_FILE_HEADER = struct.Struct("<16s2H5I6H")
_SEGMENT_HEADER = struct.Struct("<8I")


def elf() -> bytes:
    """A static ARM Linux executable of one segment."""
    code = struct.pack(f"<{len(_CODE)}I", *_CODE)
    start = _FILE_HEADER.size + _SEGMENT_HEADER.size
    size = start + len(code)
    identity = (b"\x7fELF\1\1\1\3", 2, 40, 1)
    places = (_ADDRESS + start, _FILE_HEADER.size, 0)
    sizes = (_FILE_HEADER.size, _SEGMENT_HEADER.size, 1, 0, 0, 0)
    segment = _SEGMENT_HEADER.pack(1, 0, _ADDRESS, _ADDRESS, size, size, 5, 4096)
    return _FILE_HEADER.pack(*identity, *places, 0x05000000, *sizes) + segment + code


def findings(instructions: int, cycles: int) -> dict[str, bool]:
    """From its run on the default core, with ideal memory and a BTB that has ways."""
    if instructions not in (_INSTRUCTIONS, _INSTRUCTIONS - 1):
        raise RuntimeError(f"gem5 counts {instructions} instructions in a guest of {_INSTRUCTIONS}")
    return {"counts_svc": instructions == _INSTRUCTIONS, "btb_learns": cycles <= _MOST_CYCLES}
