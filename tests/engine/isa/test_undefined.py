"""The engine stops at an encoding only if Unicorn does, or the manual gives it no meaning."""

import random

import unicorn
from support import encodings, engine, raw_elf, unicorn_guest
from support.raw_elf import EXECUTE, READ, halves, words

from pkbench.errors import RunError

START = 0x10000

# What Unicorn runs, though the manual gives it no meaning in ARMv5TE's user mode.
ARM_MEANINGLESS = [
    "xxxx 0001 0100 xxxx xxxx xxxx 0000 xxxx",  # MRS of the SPSR
    "xxxx 00x1 0110 xxxx xxxx xxxx xxxx xxxx",  # MSR of the SPSR
    "xxxx 100x x1xx xxxx xxxx xxxx xxxx xxxx",  # LDM and STM of another mode's registers
]
THUMB_MEANINGLESS = [
    "111x 1xxx xxxx xxxx",  # the second half of BL or BLX, alone
    "1111 0xxx xxxx xxxx",  # the first half, alone
    "1011 x0x1 xxxx xxxx",  # Thumb-2's CBZ
    "1011 1111 xxxx xxxx",  # Thumb-2's IT
]


def engine_stops_at(code, thumb):
    program = raw_elf.program(START | thumb, (START, code, READ | EXECUTE))
    try:
        engine.run(program, instructions=1)
    except RunError as error:
        return str(error).startswith("undefined") and str(error).endswith(f"{START:08x}")
    return False


def unicorn_stops_at(code, thumb):
    cpu = unicorn_guest.new_cpu()
    cpu.mem_map(START, 4096)
    cpu.mem_write(START, code)
    interrupts = []
    cpu.hook_add(unicorn.UC_HOOK_INTR, lambda _cpu, number, _data: interrupts.append(number))
    try:
        cpu.emu_start(START | thumb, 0, count=1)
    except unicorn.UcError as error:
        return error.errno == unicorn.UC_ERR_INSN_INVALID
    return interrupts not in ([], [unicorn_guest.SUPERVISOR_CALL])


def arm_words():
    """One for each value of the bits that choose the instruction, and near misses of each form."""
    rng = random.Random(1)
    for high in range(256):
        for low in rng.sample(range(16), 12 if high < 0x20 else 1):
            operands = rng.getrandbits(32) & 0xFFF0F
            yield rng.choice([14] * 7 + [15]) << 28 | high << 20 | low << 4 | operands
    for form in encodings.ARM.values():
        fixed = [place for place in range(28) if form.bits[place] in "01"]
        for place in rng.sample(fixed, min(len(fixed), 8)):
            yield form.encode(form.draw(rng, c=[14])) ^ 1 << place


def judge(forms, encodings_to_try, thumb):
    """The manual's forms must run. What is in none of them must stop, if Unicorn stops at it."""
    valid = invalid = 0
    for encoding in encodings_to_try:
        code = halves(encoding, 0) if thumb else words(encoding)
        matches = [(form, fields) for form in forms if (fields := form.match(encoding))]
        stops = engine_stops_at(code, thumb)
        if any(form.predictable(fields) for form, fields in matches):
            valid += 1
            assert not stops, f"{encoding:08x}"
        elif unicorn_stops_at(code, thumb):
            invalid += 1
            assert stops, f"{encoding:08x}"
        elif stops and not matches:
            yield encoding
    assert min(valid, invalid) > 10


def test_arm():
    forms = [*encodings.ARM.values(), encodings.ARM_SVC]
    for word in judge(forms, arm_words(), thumb=False):
        assert any(encodings.Form(each).match(word) for each in ARM_MEANINGLESS), f"{word:08x}"


def test_thumb():
    rng = random.Random(1)
    forms = [*encodings.THUMB.values(), encodings.THUMB_SVC]
    halfwords = [high << 8 | rng.getrandbits(8) for high in range(256)]
    for half in judge(forms, halfwords, thumb=True):
        assert any(encodings.Form(each).match(half) for each in THUMB_MEANINGLESS), f"{half:04x}"
