"""Random runs of instructions that feed one another and branch, each run from several states."""

import pytest
from support import encodings
from support.encodings import operand
from support.raw_elf import halves, words
from support.trials import THUMB_FILLER, Bench, Trial, arm_pad, random_flags, thumb_pad

WORK = [0, 1, 2, 3]  # few registers, so that most instructions depend on the last
INDEX, BASE, SP = 6, 7, 13
LENGTHS = [2, 3, 5, 8, 20, 40, 150]
SCRATCH_BYTES = 1024
COMPARISONS = [8, 9, 10, 11]


def arm_instruction(rng, left):
    """One that keeps BASE and SP near where they were, and jumps at most `left` - 1 others."""
    kind = rng.random()
    always = {"c": [14]} if rng.random() < 0.5 else {}
    if kind < 0.12:
        form = encodings.ARM["b"]
        return form.encode(form.draw(rng, i=range(-1, min(left, 4)), L=[0, 0, 0, 1]))
    if kind < 0.2:
        form = rng.choice(list(encodings.ARM_DATA.values()))
        choices = {"o": COMPARISONS, "S": [1], "d": [0], "n": WORK, "m": WORK, "s": WORK}
    elif kind < 0.6:
        forms = encodings.ARM_DATA if kind < 0.5 else encodings.ARM_ARITHMETIC
        form = rng.choice(list(forms.values()))
        choices = {"d": WORK, "n": [*WORK, 15], "m": WORK, "s": WORK}
        choices |= {"a": [0]} if rng.random() < 0.5 else {}
    elif kind < 0.92:
        form = encodings.ARM[rng.choice([*encodings.ARM_SINGLE, *["word immediate"] * 10])]
        choices = {"d": WORK, "n": [BASE, SP], "m": [INDEX], "t": [0], "a": [0, 1], "i": [0, 4, 8]}
        choices |= {"P": [1], "W": [0]} if rng.random() < 0.7 else {}
    else:
        form = encodings.ARM["multiple"]
        choices = {"n": [BASE, SP], "l": range(1, 64)}
    return form.encode(form.draw(rng, **choices, **always))


def thumb_instruction(rng, left):
    kind = rng.random()
    if kind < 0.15:
        form = encodings.THUMB["conditional" if kind < 0.13 else "b"]
        return form.encode(form.draw(rng, i=range(-1, min(left, 4))))
    if kind < 0.65:
        name = rng.choice([name for name in encodings.THUMB_ARITHMETIC if name != "adjust sp"])
        choices = {"d": WORK, "n": WORK, "m": WORK}
        choices |= {"d": [*WORK, 8], "m": [*WORK, 8, 15]} if name == "high register" else {}
    else:
        name = rng.choice([*encodings.THUMB_TRANSFER, "adjust sp"])
        choices = {"d": WORK, "n": [BASE], "m": [INDEX], "i": range(4), "l": range(1, 16)}
    form = encodings.THUMB[name]
    return form.encode(form.draw(rng, **choices))


@pytest.mark.parametrize("thumb", [False, True], ids=["arm", "thumb"])
def test_sequences(thumb):
    bench = Bench(f"sequences {thumb}")
    rng = bench.rng
    instruction = thumb_instruction if thumb else arm_instruction
    for _ in range(300):
        start, length = bench.here, rng.choice(LENGTHS)
        encoded = [instruction(rng, left) for left in reversed(range(length))]
        code = halves(*encoded, *[THUMB_FILLER] * (length % 2)) if thumb else words(*encoded)
        bench.code += code + (thumb_pad if thumb else arm_pad)(start + len(code))
        for _ in range(6):
            scratch = bench.new_scratch(rng.randbytes(SCRATCH_BYTES))
            registers = [operand(rng) for _ in range(15)] + [start | thumb]
            registers[INDEX] = 4 * rng.randrange(3)
            registers[BASE] = registers[SP] = scratch.start + SCRATCH_BYTES // 2
            bench.trials.append(Trial(random_flags(rng), registers, scratch, code))
    bench.assert_same_as_unicorn()
