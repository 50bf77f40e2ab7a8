"""CV32E40P against the cycle counts and hazards in the "Pipeline Details" of its user manual."""

import pytest
from support.riscv_loops import stalls_of

ODD = "c.nop\n"  # What follows it starts in the middle of a word.


@pytest.mark.parametrize(
    ("body", "core", "branch"),
    [
        ("add a0, a1, a2\nadd a0, a0, a0", 0, 0),
        ("mul a0, a1, a2\nadd a0, a0, a0", 0, 0),
        ("mulh a0, a1, a2", 4, 0),
        ("li a2, 0x80000000\ndivu a0, a1, a2", 2, 0),
        ("li a2, 0x100\nrem a0, a1, a2", 2 + 23, 0),
        ("div a0, a1, zero", 34, 0),
        ("lw a0, 0(sp)\nsw a1, 4(sp)\nadd a0, a0, a0", 0, 0),
        ("lw a0, 0(sp)\nadd a1, a0, a0", 1, 0),
        ("lw a0, 2(sp)", 1, 0),
        ("sh a0, 1(sp)", 0, 0),
        ("sh a0, 3(sp)", 1, 0),
        ("j 1f\nnop\n1:", 0, 1),
        (f"j 1f\n{ODD}1: add a0, a1, a2\n{ODD}", 0, 2),
        (f"j 1f\n{ODD}1:\n{ODD}", 0, 1),
        ("auipc a0, 0\njr 8(a0)", 1, 1),
        ("bne a0, a0, 1f\n1:", 0, 0),
        ("beq a0, a0, 1f\nnop\n1:", 0, 2),
        (f"beq a0, a0, 1f\n{ODD}1: add a0, a1, a2\n{ODD}", 0, 3),
        ("csrr a0, mscratch", 0, 0),
        ("csrr a0, mepc", 3, 0),
    ],
)
def test_an_instruction_takes_the_cycles_in_the_manual(body, core, branch):
    assert stalls_of(body, "cv32e40p") == {"core": core, "branch": branch, "icache": 0, "dcache": 0}


def test_wait_states_delay_each_word_that_is_fetched():
    wide, narrow = (
        stalls_of(instruction * 8, "cv32e40p", **{"memory.wait_states": 3})
        for instruction in ("nop\n", "c.nop\n")
    )
    assert (wide["icache"], narrow["icache"]) == (8 * 3, 4 * 2)


def test_an_extension_takes_the_cycles_of_its_key():
    keys = {"core.extensions": "zbc", "zbc.cycles": 7}
    assert stalls_of("clmul a0, a1, a2", "cv32e40p", **keys)["core"] == 6
