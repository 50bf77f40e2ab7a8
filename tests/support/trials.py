"""Runs pieces of machine code from chosen registers and flags, on the engine and on Unicorn.

One program holds them all. Its driver loads each trial's state and jumps to its code. The code
ends at a landing pad, which sends the driver the state that it found. At the end the program
writes out all of its memory.
"""

import random
import struct
from dataclasses import dataclass
from functools import cache

from support import engine, guest, raw_elf, unicorn_guest
from support.raw_elf import EXECUTE, READ, WRITE, halves, words

from pkbench import elf

DRIVER, CODE, TABLE, SCRATCH = 0x10000, 0x20000, 0x400000, 0x800000
STATE_WORDS = 17  # the CPSR, then r0 to r15
THUMB_FILLER = 0x44E4  # add r12, r12: it keeps the flags, and shows that it ran
# With the stack's limit at 0, no value of the SP is an overflow.
SYMBOLS = {"__stack_limit": 0, "__stack_top": DRIVER + 0x1000}
SYMBOLS |= {"__heap_start": SCRATCH, "__heap_end": SCRATCH + 4}

DRIVER_SOURCE = f"""
    b next
save:                       @ lr points to where the pad put the real lr
    str r0, spill
    ldr r0, cursor
    str lr, [r0, #-4]!
    ldr lr, [lr]
    stmdb r0!, {{r1-r14}}
    ldr r2, spill
    mrs r1, cpsr
    stmdb r0, {{r1, r2}}
next:
    ldr r0, cursor
    add r1, r0, #{4 * STATE_WORDS}
    str r1, cursor
    ldr r1, [r0], #4
    msr cpsr_f, r1
    ldmia r0, {{r0-r15}}
spill: .word 0
cursor: .word {TABLE}
finish:                     @ the last trial: three ranges in r3-r6, r8 and r9
    mov r7, #4
    .irp range, "r3, r4", "r5, r6", "r8, r9"
    push {{\\range}}
    pop {{r1, r2}}
    mov r0, #1
    svc 0
    .endr
    mov r0, #0
"""


@dataclass(frozen=True)
class Trial:
    """`registers[15]` is where to start. The trial may change only the memory in `scratch`."""

    flags: int
    registers: list[int]
    scratch: range
    code: bytes


def random_flags(rng: random.Random) -> int:
    """Q is sticky, so it mostly starts clear."""
    return rng.getrandbits(4) << 28 | (rng.random() < 0.2) << 27


def arm_pad(address: int) -> bytes:
    """`str lr, 1f; bl save; 1: .word 0`"""
    return words(0xE58FE000, 0xEB000000 | (DRIVER + 4 - address - 12) >> 2 & 0xFFFFFF, 0)


def thumb_pad(address: int) -> bytes:
    """`bx pc`, then an ARM pad. `address` is a multiple of four."""
    return halves(0x4778, THUMB_FILLER) + arm_pad(address + 4)


@cache
def _driver() -> tuple[bytes, int]:
    image = elf.load(guest.from_assembly(DRIVER_SOURCE).elf)
    segment = next(
        each for each in image.segments if each.address <= DRIVER < each.address + each.size
    )
    return segment.data[DRIVER - segment.address :], image.symbols["finish"]


class Bench:
    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.code = bytearray()
        self.scratch = bytearray()
        self.trials: list[Trial] = []

    @property
    def here(self) -> int:
        return CODE + len(self.code)

    @property
    def next_scratch(self) -> int:
        return SCRATCH + len(self.scratch)

    def new_scratch(self, content: bytes) -> range:
        start = self.next_scratch
        self.scratch += content
        return range(start, start + len(content))

    def program(self):
        driver, finish = _driver()
        table = b"".join(words(each.flags, *each.registers) for each in self.trials)
        last = [0] * 16
        last[3:7] = TABLE, len(table), SCRATCH, len(self.scratch)
        last[8:10] = CODE, len(self.code)
        last[13], last[15] = DRIVER + 0x1000, finish
        return raw_elf.program(
            DRIVER,
            (DRIVER, driver.ljust(0x1000, b"\0"), READ | WRITE | EXECUTE),
            (CODE, bytes(self.code), READ | WRITE | EXECUTE),
            (TABLE, table + words(0, *last), READ | WRITE),
            (SCRATCH, bytes(self.scratch) + bytes(4), READ | WRITE),
            **SYMBOLS,
        )

    def assert_same_as_unicorn(self):
        program = self.program()
        ours = engine.run(program).output.stdout
        theirs = unicorn_guest.run(program).stdout
        assert len(theirs) == 4 * STATE_WORDS * len(self.trials) + len(self.scratch) + len(
            self.code
        )
        if ours != theirs:
            for index, trial in enumerate(self.trials):
                found, expected = self._result(ours, index), self._result(theirs, index)
                start = [f"{value:08x}" for value in (trial.flags, *trial.registers)]
                assert found == expected, f"code {trial.code.hex(' ', -2)} from {start}"
            raise AssertionError("memory differs outside every trial's scratch")

    def _result(self, output: bytes, index: int) -> dict[str, str]:
        state = struct.unpack_from(f"<{STATE_WORDS}I", output, 4 * STATE_WORDS * index)
        names = ["cpsr", *(f"r{number}" for number in range(15)), "pad"]
        scratch = self.trials[index].scratch
        start = 4 * STATE_WORDS * len(self.trials) + scratch.start - SCRATCH
        memory = output[start : start + len(scratch)].hex()
        return {"memory": memory} | {n: f"{v:08x}" for n, v in zip(names, state, strict=True)}
