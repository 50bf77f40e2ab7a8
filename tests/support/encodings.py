"""Every user-mode encoding of ARMv5TE (Architecture Reference Manual, chapters A3 and A6).

In a pattern a letter is a field: c the condition; d, n, m and s registers; i an immediate; t and
a the type and amount of a shift; l a register list; and the capitals the manual's single bits.
"""

import random
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from types import SimpleNamespace

SP, LR, PC = 13, 14, 15
EDGES = [0, 1, 2, 31, 32, 33, 64, 255, 256, 0x7FFF, 0x8000, 0xFFFF, 0x10000, 0x3FFFFFFF, 0x40000000]
EDGES += [0x7FFF7FFF, 0x7FFFFFFF, 0x80000000, 0x80008000]


def operand(rng: random.Random) -> int:
    kind = rng.random()
    if kind < 0.5:
        return rng.choice(EDGES) ^ (0xFFFFFFFF if kind < 0.15 else 0)
    return rng.getrandbits(6 if kind < 0.6 else 32)


@dataclass(frozen=True)
class Form:
    """`predictable` is false of the fields for which the manual defines no result."""

    pattern: str
    predictable: Callable[[SimpleNamespace], bool] = lambda _: True

    @cached_property
    def bits(self) -> str:
        return self.pattern.replace(" ", "")[::-1]

    @cached_property
    def places(self) -> dict[str, list[int]]:
        letters = sorted(set(self.bits) - set("01"))
        return {name: [i for i, bit in enumerate(self.bits) if bit == name] for name in letters}

    def encode(self, fields: SimpleNamespace) -> int:
        word = int("".join("1" if bit == "1" else "0" for bit in reversed(self.bits)), 2)
        for name, places in self.places.items():
            value = getattr(fields, name)
            for index, place in enumerate(places):
                word |= (value >> index & 1) << place
        return word

    def match(self, word: int) -> SimpleNamespace | None:
        if any(bit in "01" and word >> i & 1 != int(bit) for i, bit in enumerate(self.bits)):
            return None
        fields = {
            name: sum((word >> place & 1) << index for index, place in enumerate(places))
            for name, places in self.places.items()
        }
        return None if len(self.bits) == 32 and fields.get("c") == 15 else SimpleNamespace(**fields)

    def draw(self, rng: random.Random, wanted=lambda _: True, **choices) -> SimpleNamespace:
        """Random predictable fields. One with no `choices` is often all zeros or all ones."""
        while True:
            fields = SimpleNamespace()
            for name, places in self.places.items():
                if name in choices:
                    value = rng.choice(choices[name])
                elif name == "c":
                    value = (
                        min(rng.randrange(28), 14) if len(self.bits) == 32 else rng.randrange(14)
                    )
                elif name in "ial" and rng.random() < 0.25:
                    value = rng.choice([0, 1, (1 << len(places)) - 1])
                else:
                    value = rng.getrandbits(len(places))
                setattr(fields, name, value)
            if self.predictable(fields) and wanted(fields):
                return fields


def _no_pc(f) -> bool:
    return PC not in (getattr(f, name, 0) for name in "dnms")


def _data(f) -> bool:
    comparison, move = 8 <= f.o <= 11, f.o in (13, 15)
    if comparison:
        return f.S == 1 and f.d == 0
    return not (move and f.n) and not (f.d == PC and f.S)


def writes_back(f) -> bool:
    return not f.P or bool(f.W)


def _indexing(f, registers=1) -> bool:
    index = getattr(f, "m", None)
    moved = range(f.d, f.d + registers)
    return index != PC and not (writes_back(f) and (f.n in (PC, index) or f.n in moved))


def _word(f) -> bool:
    return _indexing(f) and not (f.d == PC and (f.B or (f.L and f.W and not f.P)))


def _half(f) -> bool:
    return _indexing(f) and f.d != PC and bool(f.P or not f.W)


def _pair(f) -> bool:
    clobbers_index = not f.H and getattr(f, "m", None) in (f.d, f.d + 1)
    return _half(f) and _indexing(f, 2) and f.d % 2 == 0 and f.d != LR and not clobbers_index


def _multiple(f) -> bool:
    base_is_lowest = f.l & -f.l == 1 << f.n
    clashes = f.W and f.l >> f.n & 1 and (f.L or not base_is_lowest)
    return f.l != 0 and f.n != PC and not clashes


def _long(f) -> bool:
    return _no_pc(f) and f.d != f.n


# ARMv5 leaves a multiply into Rm unpredictable, but every core multiplies, and so does the engine.
ARM_DATA = {
    "data immediate": Form("cccc 001o oooS nnnn dddd aaaa iiii iiii", _data),
    "data shifted": Form("cccc 000o oooS nnnn dddd aaaa att0 mmmm", _data),
    "data shifted by register": Form(
        "cccc 000o oooS nnnn dddd ssss 0tt1 mmmm", lambda f: _data(f) and _no_pc(f)
    ),
}
ARM_ARITHMETIC = ARM_DATA | {
    "mul": Form("cccc 0000 000S dddd 0000 ssss 1001 mmmm", _no_pc),
    "mla": Form("cccc 0000 001S dddd nnnn ssss 1001 mmmm", _no_pc),
    "long multiply": Form("cccc 0000 1UAS dddd nnnn ssss 1001 mmmm", _long),
    "smlaxy": Form("cccc 0001 0000 dddd nnnn ssss 1YX0 mmmm", _no_pc),
    "smlawy": Form("cccc 0001 0010 dddd nnnn ssss 1Y00 mmmm", _no_pc),
    "smulwy": Form("cccc 0001 0010 dddd 0000 ssss 1Y10 mmmm", _no_pc),
    "smlalxy": Form("cccc 0001 0100 dddd nnnn ssss 1YX0 mmmm", _long),
    "smulxy": Form("cccc 0001 0110 dddd 0000 ssss 1YX0 mmmm", _no_pc),
    "saturating": Form("cccc 0001 0oo0 nnnn dddd 0000 0101 mmmm", _no_pc),
    "clz": Form("cccc 0001 0110 1111 dddd 1111 0001 mmmm", _no_pc),
    "mrs": Form("cccc 0001 0000 1111 dddd 0000 0000 0000", _no_pc),
    "msr": Form("cccc 0001 0010 ffff 1111 0000 0000 mmmm", lambda f: f.f != 0 and f.m != PC),
    "msr immediate": Form("cccc 0011 0010 ffff 1111 aaaa iiii iiii", lambda f: f.f != 0),
    "pld immediate": Form("1111 0101 U101 nnnn 1111 iiii iiii iiii"),
    "pld register": Form("1111 0111 U101 nnnn 1111 aaaa att0 mmmm", lambda f: f.m != PC),
}
ARM_SINGLE = {
    "word immediate": Form("cccc 010P UBWL nnnn dddd iiii iiii iiii", _word),
    "word register": Form("cccc 011P UBWL nnnn dddd aaaa att0 mmmm", _word),
    "half immediate": Form("cccc 000P U1WL nnnn dddd iiii 1011 iiii", _half),
    "half register": Form("cccc 000P U0WL nnnn dddd 0000 1011 mmmm", _half),
    "signed immediate": Form("cccc 000P U1W1 nnnn dddd iiii 11H1 iiii", _half),
    "signed register": Form("cccc 000P U0W1 nnnn dddd 0000 11H1 mmmm", _half),
    "pair immediate": Form("cccc 000P U1W0 nnnn dddd iiii 11H1 iiii", _pair),
    "pair register": Form("cccc 000P U0W0 nnnn dddd 0000 11H1 mmmm", _pair),
}
ARM_BLOCK = {
    "multiple": Form("cccc 100P U0WL nnnn llll llll llll llll", _multiple),
    "swap": Form(
        "cccc 0001 0B00 nnnn dddd 0000 1001 mmmm", lambda f: _no_pc(f) and f.n not in (f.d, f.m)
    ),
}
ARM_BRANCH = {
    "b": Form("cccc 101L iiii iiii iiii iiii iiii iiii"),
    "blx": Form("1111 101H iiii iiii iiii iiii iiii iiii"),
    "bx": Form("cccc 0001 0010 1111 1111 1111 00L1 mmmm", lambda f: not (f.L and f.m == PC)),
}
ARM = ARM_ARITHMETIC | ARM_SINGLE | ARM_BLOCK | ARM_BRANCH
ARM_SVC = Form("cccc 1111 iiii iiii iiii iiii iiii iiii")

THUMB_ARITHMETIC = {
    "shift": Form("000t taaa aamm mddd", lambda f: f.t != 3),
    "add or subtract": Form("0001 1oom mmnn nddd"),
    "immediate": Form("001o oddd iiii iiii"),
    "register": Form("0100 00oo oomm mddd"),
    "high register": Form("0100 01oo dmmm mddd", lambda f: f.o != 3),
    "address": Form("1010 oddd iiii iiii"),
    "adjust sp": Form("1011 0000 oiii iiii"),
}
THUMB_TRANSFER = {
    "literal": Form("0100 1ddd iiii iiii"),
    "register offset": Form("0101 ooom mmnn nddd"),
    "word": Form("0110 Liii iinn nddd"),
    "byte": Form("0111 Liii iinn nddd"),
    "half": Form("1000 Liii iinn nddd"),
    "stack": Form("1001 Lddd iiii iiii"),
    "push or pop": Form("1011 L10l llll llll", lambda f: f.l != 0),
    "multiple": Form(
        "1100 Lnnn llll llll",
        lambda f: f.l != 0 and (f.L or not f.l >> f.n & 1 or f.l & -f.l == 1 << f.n),
    ),
}
THUMB_BRANCH = {
    "conditional": Form("1101 cccc iiii iiii", lambda f: f.c < 14),
    "b": Form("1110 0iii iiii iiii"),
    "bx": Form("0100 0111 Lmmm m000", lambda f: not (f.L and f.m == PC)),
}
THUMB = THUMB_ARITHMETIC | THUMB_TRANSFER | THUMB_BRANCH
THUMB_SVC = Form("1101 1111 iiii iiii")


def thumb_call(address: int, target: int) -> tuple[int, int]:
    """The two halves of BL, or of BLX if the target is ARM code."""
    thumb = target & 1
    offset = (target & ~1) - (address + 4 if thumb else (address + 4) & ~3)
    return 0xF000 | offset >> 12 & 0x7FF, (0xF800 if thumb else 0xE800) | offset >> 1 & 0x7FF
