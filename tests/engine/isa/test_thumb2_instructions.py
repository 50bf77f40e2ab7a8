"""Registers, flags and memory equal Unicorn's after each of many random Cortex-M4 instructions.

THUMB2_TRIALS=1000000 runs the whole comparison, of which the default is the first batch.
"""

import itertools
import os
import random

import pytest
from support import thumb2_forms as forms
from support.thumb2_trials import assert_same_as_unicorn

BATCH = 20_000
BATCHES = -(-int(os.environ.get("THUMB2_TRIALS", BATCH)) // BATCH)


@pytest.mark.parametrize("seed", range(BATCHES))
def test_random_instructions(seed):
    rng = random.Random(seed)
    # The FPU has few forms and many special cases.
    every = itertools.cycle(forms.INTEGER * 2 + forms.FLOAT * 6 + forms.MEMORY + forms.CONTROL)
    trials = [forms.fill(next(every), rng) for _ in range(BATCH * 9 // 10)]
    trials += [forms.it_block(rng) for _ in range(BATCH - len(trials))]
    rng.shuffle(trials)
    assert_same_as_unicorn(trials, seed)


def test_far_branches_use_every_bit_of_their_offsets():
    def there_and_back(branch, distance):
        return f"cmp r0, r0; {branch} 2f; 1: b.w 3f; .space {distance}; 2: {branch} 1b; 3:"

    trials = [there_and_back("beq.w", 5 << shift) for shift in (16, 17)]
    assert_same_as_unicorn([*trials, there_and_back("bl", 5 << 20)], 0)
    assert_same_as_unicorn([there_and_back("b.w", 5 << 21)], 0)


def test_an_it_block_may_span_two_of_the_engines_blocks():
    block = "itete cs; addcs r0, #1; addcc r1, #1; addcs r2, #1; addcc r3, #1"
    assert_same_as_unicorn([f".rept {n}; nop; .endr; {block}" for n in range(56, 66)] * 4, 0)
