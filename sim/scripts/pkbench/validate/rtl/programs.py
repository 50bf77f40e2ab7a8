"""Seeded random programs for a RISC-V core, encoded directly, since a compiler would take longer
than the RTL does.

A program is a few functions and a main body, made of short pieces: arithmetic, transfers, branches,
loops and calls. Each seed draws its own mix of them and its own few registers, so that some
programs are dense with one hazard. It ends by writing out its registers and data. An even seed also
uses machine-mode CSRs, and reads mcycle round its body.
"""

import random
import struct
from collections.abc import Callable

from pkbench.program import Program
from pkbench.validate.rtl import encodings as rv

_CODE, _DATA = 0x1_0000, 0x4_0000
# More than a small cache holds.
_DATA_BYTES = 0x3000
_PIECES = 220

_RA, _SP, _BASE, _A0, _A1, _A2, _A7 = 1, 2, 8, 10, 11, 12, 17
_COUNTERS = (30, 31)
# Most compressed instructions reach only x8 to x15.
_SHORT = range(9, 16)
_OTHERS = (3, 4, 5, 6, 7, *range(16, 30))

_MSCRATCH, _MCYCLE = 0x340, 0xB00
_WRITE, _EXIT = 64, 93
_EDGES = (0, 1, -1, 2, 0x7FFF_FFFF, 0x8000_0000, 0xFFFF, 0x1_0000)


class _Writer:
    def __init__(self, seed: int, *, compressed: bool, misaligned: bool) -> None:
        self.dice = dice = random.Random(seed)
        self.code = bytearray()
        self.functions: list[int] = []
        self.is_privileged = seed % 2 == 0
        self.short_share = dice.choice((0.0, 0.3, 0.6, 0.9)) * compressed
        self.misaligned_share = dice.choice((0.0, 0.1, 0.5)) * misaligned
        self.short = dice.sample(_SHORT, dice.randint(2, 5))
        self.registers = self.short + dice.sample(_OTHERS, dice.randint(0, 6))
        usual: dict[Callable[[], None], float] = {
            self.arithmetic: 8,
            self.constant: 2,
            self.multiply: 2,
            self.divide: 0.7,
            self.transfer: 5,
            self.computed_transfer: 1.5,
            self.pointer_chase: 0.5,
            self.system: 0.1,
        }
        self.simple = list(usual)
        self.weights = [share * dice.choice((0.2, 1, 1, 3)) for share in usual.values()]
        self.control_share = dice.choice((0.08, 0.2, 0.4))

    def put(self, *instructions: int) -> None:
        for each in instructions:
            self.code += each.to_bytes(4 if each & 3 == 3 else 2, "little")

    def patch(self, at: int, instruction: int) -> None:
        size = 4 if instruction & 3 == 3 else 2
        self.code[at : at + size] = instruction.to_bytes(size, "little")

    def is_short(self) -> bool:
        return self.dice.random() < self.short_share

    def any(self) -> int:
        return self.dice.choice(self.registers)

    def any_or_zero(self) -> int:
        return 0 if self.dice.random() < 0.04 else self.any()

    def set(self, rd: int, value: int) -> None:
        self.put((value + 0x800) & 0xFFFF_F000 | rd << 7 | rv.LUI)
        self.put(rv.i_type(rv.IMMEDIATE, 0, rd, rd, value))

    def constant(self, rd: int | None = None) -> None:
        """Every magnitude is as likely as another."""
        dice = self.dice
        value = dice.getrandbits(dice.randint(1, 32)) * dice.choice((1, 1, -1))
        self.set(rd or self.any(), dice.choice(_EDGES) if dice.random() < 0.2 else value)

    def arithmetic(self) -> None:
        dice = self.dice
        if self.is_short():
            rd, rs = dice.choice(self.short) - 8, dice.choice(self.short) - 8
            small, shift = dice.randint(1, 63), dice.randint(1, 31)
            forms: tuple[int, ...] = (
                rv.short_immediate(dice.choice((0x0001, 0x4001, 0x6001)), self.any(), small),
                rv.short_immediate(0x0002, self.any(), shift),
                rv.short_immediate(dice.choice((0x8001, 0x8401, 0x8801)), rd, shift),
                0x8C01 | rd << 7 | dice.randrange(4) << 5 | rs << 2,
                dice.choice((0x8002, 0x9002)) | self.any() << 7 | self.any() << 2,
            )
            # The last two are c.nop, and c.addi4spn.
            rare = (0x0001, dice.randint(1, 255) << 5 | rd << 2)
            self.put(dice.choice(rare if dice.random() < 0.1 else forms))
            return
        rd, rs1, function = self.any_or_zero(), self.any_or_zero(), dice.randrange(8)
        upper = dice.choice((0, 0x20)) if function in (0, 5) else 0
        immediate = upper << 5 | dice.randrange(32) if function in (1, 5) else dice.getrandbits(12)
        forms = (
            *[rv.r_type(upper, function, rd, rs1, self.any_or_zero())] * 2,
            *[rv.i_type(rv.IMMEDIATE, function, rd, rs1, immediate)] * 2,
            dice.getrandbits(20) << 12 | rd << 7 | dice.choice((rv.LUI, rv.AUIPC)),
        )
        self.put(dice.choice(forms))

    def multiply(self, first_function: int = 0) -> None:
        rs1, rs2 = self.any_or_zero(), self.any_or_zero()
        for each in (rs1, rs2):
            if each and self.dice.random() < (0.5 if first_function else 0.15):
                self.constant(each)
        function = first_function + self.dice.randrange(4)
        self.put(rv.r_type(1, function, self.any_or_zero(), rs1, rs2))

    def divide(self) -> None:
        self.multiply(4)

    def transfer(self, base: int | None = None) -> None:
        dice = self.dice
        stores = dice.random() < 0.4
        if base is None and self.is_short():
            number, offset = dice.choice(self.short), 4 * dice.randrange(dice.choice((2, 32)))
            near = rv.scattered(offset, 10, (5, 4, 3)) | rv.scattered(offset, 5, (2, 6))
            on_stack = 0x4002 | number << 7 | rv.scattered(offset, 2, (4, 3, 2, 7, 6))
            on_stack |= rv.scattered(offset, 12, (5,))
            if stores:
                on_stack = 0xC002 | rv.scattered(offset, 7, (5, 4, 3, 2, 7, 6)) | number << 2
            self.put(
                dice.choice(((0xC000 if stores else 0x4000) | near | (number - 8) << 2, on_stack))
            )
            return
        width = dice.choice((0, 1, 2, 2, 2))
        offset = dice.randrange(8) if dice.random() < 0.4 else dice.randrange(-2048, 2044)
        if dice.random() >= self.misaligned_share:
            offset &= -1 << width
        base = base or dice.choice((_BASE, _SP))
        if stores:
            self.put(rv.store(width, self.any_or_zero(), base, offset))
        else:
            unsigned = 4 * (width < 2 and dice.random() < 0.5)
            self.put(rv.i_type(rv.LOAD, width | unsigned, self.any_or_zero(), base, offset))

    def computed_transfer(self) -> None:
        """The address is of one of 2,048 words from the base, as a register chooses."""
        pointer = self.any()
        self.put(rv.i_type(rv.IMMEDIATE, 7, pointer, self.any(), 0x7FF))
        self.put(
            rv.i_type(rv.IMMEDIATE, 1, pointer, pointer, 2),
            rv.r_type(0, 0, pointer, pointer, _BASE),
        )
        self.transfer(pointer)

    def through_memory(self, source: int, rd: int) -> None:
        offset = 4 * self.dice.randrange(16)
        self.put(rv.store(2, source, _SP, offset), rv.i_type(rv.LOAD, 2, rd, _SP, offset))

    def pointer_chase(self) -> None:
        pointer = self.any()
        self.through_memory(_BASE, pointer)
        self.transfer(pointer)

    def system(self) -> None:
        if self.is_privileged and self.dice.random() < 0.7:
            function = self.dice.choice((1, 2, 3, 5, 6, 7))
            self.put(rv.i_type(rv.SYSTEM, function, self.any_or_zero(), self.any(), _MSCRATCH))
        else:
            self.put(rv.i_type(rv.FENCE, 0, 0, 0, 0xFF))

    def straight(self, count: int) -> None:
        for piece in self.dice.choices(self.simple, self.weights, k=count):
            piece()

    def skip(self) -> None:
        """A branch or a jump, forwards over a few pieces or none."""
        dice, at, is_short = self.dice, len(self.code), self.is_short()
        self.put(0x0001 if is_short else rv.IMMEDIATE)
        self.straight(dice.choice((0, 1, 1, 2, 4)))
        offset, jumps = len(self.code) - at, dice.random() < 0.2
        if is_short and jumps:
            self.patch(at, rv.short_jump(0, offset))
        elif is_short:
            self.patch(at, rv.short_branch(dice.randrange(2), dice.choice(self.short), offset))
        elif jumps:
            self.patch(at, rv.jump(dice.choice((0, self.any())), offset))
        else:
            test = dice.choice((0, 1, 4, 5, 6, 7))
            self.patch(at, rv.branch(test, self.any(), self.any_or_zero(), offset))

    def call(self) -> None:
        dice, target, is_short = self.dice, self.dice.choice(self.functions), self.is_short()
        if dice.random() < 0.6:
            offset = target - len(self.code)
            self.put(
                rv.short_jump(_RA, offset) if is_short and offset >= -2048 else rv.jump(_RA, offset)
            )
            return
        pointer = self.any()
        self.set(pointer, _CODE + target)
        if dice.random() < 0.4:
            self.through_memory(pointer, pointer)
        # This leaves the pointer as it is, a multiply or a division away from its use.
        if dice.random() < 0.2:
            self.put(
                rv.i_type(rv.IMMEDIATE, 0, _RA, 0, 1),
                rv.r_type(1, dice.choice((0, 5)), pointer, pointer, _RA),
            )
        for _ in range(dice.choice((0, 0, 1, 2))):
            self.put(rv.IMMEDIATE)
        self.put(0x9002 | pointer << 7 if is_short else rv.i_type(rv.JALR, 0, _RA, pointer, 0))

    def loop(self, depth: int) -> None:
        counter = _COUNTERS[depth]
        self.put(rv.i_type(rv.IMMEDIATE, 0, counter, 0, self.dice.randint(2, 9)))
        start = len(self.code)
        self.body(self.dice.choice((0, 1, 3, 8, 16)), depth + 1)
        self.put(rv.i_type(rv.IMMEDIATE, 0, counter, counter, -1))
        self.straight(self.dice.choice((0, 0, 1)))
        self.branch_back(counter, start)

    def branch_back(self, counter: int, start: int) -> None:
        if (offset := start - len(self.code)) >= -4096:
            self.put(rv.branch(1, counter, 0, offset))
        else:
            self.put(rv.branch(0, counter, 0, 8), rv.jump(0, offset - 4))

    def body(self, count: int, depth: int) -> None:
        for _ in range(count):
            roll = self.dice.random() / self.control_share
            if roll >= 1:
                self.straight(1)
            elif roll < 0.15 and depth < len(_COUNTERS):
                self.loop(depth)
            elif roll > 0.8:
                self.call()
            else:
                self.skip()

    def function(self) -> None:
        self.functions.append(len(self.code))
        for _ in range(self.dice.choice((0, 1, 3, 10))):
            self.skip() if self.dice.random() < self.control_share else self.straight(1)
        if self.dice.random() < 0.5:
            self.through_memory(_RA, _RA)
        self.put(0x8082 if self.is_short() else rv.i_type(rv.JALR, 0, 0, _RA, 0))

    def read_cycles(self) -> None:
        """The value is thrown away, since only the RTL has it."""
        if self.is_privileged:
            self.put(
                rv.i_type(rv.SYSTEM, 2, _RA, 0, _MCYCLE), rv.i_type(rv.IMMEDIATE, 0, _RA, 0, 0)
            )

    def main(self) -> None:
        self.set(_BASE, _DATA + 0x800)
        self.set(_SP, _DATA + 0x1800)
        for each in self.registers:
            self.constant(each)
        if self.is_privileged:
            self.put(rv.i_type(rv.SYSTEM, 1, 0, 0, _MSCRATCH))
        self.read_cycles()
        # The second pass finds the caches warm. Its counter is in memory that no piece reaches.
        start = len(self.code)
        self.body(_PIECES, 0)
        self.set(_RA, _DATA + _DATA_BYTES)
        counter = _COUNTERS[0]
        self.put(
            rv.i_type(rv.LOAD, 2, counter, _RA, 0), rv.i_type(rv.IMMEDIATE, 0, counter, counter, -1)
        )
        self.put(rv.store(2, counter, _RA, 0))
        self.branch_back(counter, start)
        self.read_cycles()
        for place, each in enumerate(self.registers):
            self.put(rv.store(2, each, _BASE, 4 * place))
        for call, arguments in ((_WRITE, (1, _DATA, _DATA_BYTES)), (_EXIT, (0,))):
            for number, value in ((_A7, call), *zip((_A0, _A1, _A2), arguments, strict=False)):
                self.set(number, value)
            self.put(rv.SYSTEM)
        self.put(rv.jump(0, 0))


def random_program(seed: int, *, compressed: bool, misaligned: bool) -> Program:
    """It prints all of its data, and exits with 0. The flags say what the core can run."""
    writer = _Writer(seed, compressed=compressed, misaligned=misaligned)
    for _ in range(6):
        writer.function()
    entry = _CODE + len(writer.code)
    writer.main()
    data = writer.dice.randbytes(_DATA_BYTES) + struct.pack("<I", 2)
    return Program(rv.elf(entry, (_CODE, bytes(writer.code)), (_DATA, data)), ("random",))
