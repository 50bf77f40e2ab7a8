"""Registers, flags and memory equal Unicorn's after each of many random ARM instructions."""

import pytest
from support import encodings
from support.encodings import PC
from support.raw_elf import words
from support.slots import Slot
from support.trials import Bench

EOR, SUB, RSB, ADD, MOV, MVN = 1, 2, 3, 4, 13, 15


def check(name, count, fill):
    """`fill(slot, form)` gives the instruction's fields, and sets the registers that they need."""
    bench, form = Bench(name), encodings.ARM[name]
    for _ in range(count):
        slot = Slot(bench, thumb=False)
        slot.finish(words(form.encode(fill(slot, form))))
    bench.assert_same_as_unicorn()


def needs_no_carry(f):
    return (getattr(f, "t", 0), getattr(f, "a", 0)) != (3, 0)


def shifted(value, f):
    kind, amount = getattr(f, "t", 0), getattr(f, "a", 0)
    signed = value - (value >> 31 << 32)
    right = amount or 32
    return [value << amount, value >> right, signed >> right, (value << 32 | value) >> amount][kind]


@pytest.mark.parametrize("name", encodings.ARM_ARITHMETIC)
def test_arithmetic(name):
    def fill(slot, form):
        return form.draw(slot.rng, lambda f: getattr(f, "d", 0) != PC)

    check(name, 3000 if name in encodings.ARM_DATA else 400, fill)


@pytest.mark.parametrize("name", encodings.ARM_SINGLE)
def test_single_transfer(name):
    def fill(slot, form):
        f = form.draw(slot.rng, lambda f: f.n != getattr(f, "m", None))
        loads_pc = f.d == PC and f.L
        if loads_pc:
            slot.load_only_pads()
        address = slot.data(aligned=bool(loads_pc))
        if name.startswith("pair"):
            address &= ~7
        if f.n == PC:
            distance = slot.literal() - slot.pc
            f.U, f.i, f.t, f.a = distance > 0, abs(distance), 0, 0
            if "m" in form.places:
                slot.registers[f.m] = f.i
            return f
        offset = f.i if "i" in form.places else shifted(slot.registers[f.m], f)
        if not needs_no_carry(f):
            offset = (slot.flags >> 29 & 1) << 31 | slot.registers[f.m] >> 1
        slot.registers[f.n] = address - f.P * (offset if f.U else -offset)
        return f

    check(name, 1200 if name.startswith("word") else 400, fill)


@pytest.mark.parametrize("name", encodings.ARM_BLOCK)
def test_multiple_transfer_and_swap(name):
    def fill(slot, form):
        f = form.draw(slot.rng)
        if name == "multiple":
            sparse = f.l & slot.rng.getrandbits(16) & slot.rng.getrandbits(16)
            if sparse and not sparse >> f.n & 1 and slot.rng.random() < 0.5:
                f.l = sparse
            if f.L and f.l >> PC:
                slot.load_only_pads()
        slot.registers[f.n] = slot.data(aligned=True)
        return f

    check(name, 1000, fill)


@pytest.mark.parametrize("name", encodings.ARM_BRANCH)
def test_branch(name):
    def fill(slot, form):
        f = form.draw(slot.rng)
        if name != "bx":
            offset = slot.pad(thumb=name == "blx") - slot.pc
            f.i, f.H = offset >> 2, offset >> 1 & 1
        elif f.m != PC:
            slot.registers[f.m] = slot.pad()
        return f

    check(name, 400, fill)


def test_arithmetic_into_the_pc_never_changes_state():
    def fill(slot, form):
        opcodes = [EOR, SUB, RSB, ADD, MOV, MVN]
        f = form.draw(slot.rng, lambda f: f.n != f.m != PC and needs_no_carry(f), o=opcodes, d=[PC])
        target = slot.pad(thumb=False) + slot.rng.getrandbits(1)
        if f.o in (MOV, MVN):
            f.t = f.a = 0
            slot.registers[f.m] = target if f.o == MOV else ~target
        elif f.n == PC:
            f.o, f.t, f.a = ADD, 0, 2
            slot.registers[f.m] = (target - slot.pc) >> 2
        else:
            x = shifted(slot.registers[f.m], f)
            inverse = {EOR: target ^ x, SUB: target + x, RSB: x - target, ADD: target - x}
            slot.registers[f.n] = inverse[f.o]
        return f

    check("data shifted", 400, fill)
