"""Registers, flags and memory equal Unicorn's after each of many random Thumb instructions."""

import pytest
from support import encodings
from support.encodings import PC, SP
from support.raw_elf import halves
from support.slots import Slot
from support.trials import Bench

ADD, MOV = 0, 2


def check(name, count, fill):
    """`fill(slot, form)` gives the instruction's fields, and sets the registers that they need."""
    bench, form = Bench(name), encodings.THUMB[name]
    for _ in range(count):
        slot = Slot(bench, thumb=True)
        slot.finish(halves(form.encode(fill(slot, form))))
    bench.assert_same_as_unicorn()


@pytest.mark.parametrize("name", encodings.THUMB_ARITHMETIC)
def test_arithmetic(name):
    def fill(slot, form):
        f = form.draw(slot.rng)
        if getattr(f, "d", 0) == PC and f.o in (ADD, MOV):
            f.m %= PC
            target = slot.pad(thumb=True) - slot.rng.getrandbits(1)  # bit 0 must not matter
            slot.registers[f.m] = target - (slot.pc if f.o == ADD else 0)
        return f

    check(name, 2000 if name == "register" else 500, fill)


@pytest.mark.parametrize("name", encodings.THUMB_TRANSFER)
def test_transfer(name):
    def fill(slot, form):
        f = form.draw(slot.rng)
        address = slot.data(aligned="l" in form.places)
        if name == "literal":
            f.i = (slot.literal(ahead=True) - (slot.pc & ~3)) // 4 + slot.rng.randrange(4)
        elif name == "register offset":
            slot.registers[f.n] = address // 2 if f.n == f.m else address - slot.registers[f.m]
        else:
            scale = {"byte": 1, "half": 2}.get(name, 4)
            slot.registers[getattr(f, "n", SP)] = address - scale * getattr(f, "i", 0)
        if name == "push or pop" and f.L and f.l >> 8:
            slot.load_only_pads()
        return f

    check(name, 400, fill)


@pytest.mark.parametrize("name", encodings.THUMB_BRANCH)
def test_branch(name):
    def fill(slot, form):
        f = form.draw(slot.rng, m=range(PC))
        if name == "bx":
            slot.registers[f.m] = slot.pad()
        else:
            f.i = (slot.pad(thumb=True, reach=1 << len(form.places["i"])) - slot.pc) >> 1
        return f

    check(name, 400, fill)


def test_bl_and_blx():
    bench = Bench("call")
    for _ in range(400):
        slot = Slot(bench, thumb=True)
        slot.finish(halves(*encodings.thumb_call(slot.address, slot.pad())))
    bench.assert_same_as_unicorn()
