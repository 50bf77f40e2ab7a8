"""Carry-less multiplication against Ibex's RTL, and a custom instruction against VexRiscv's."""

import random

import pytest
from support import riscv
from support.extensions import machine, plugin

from pkbench.backends import fast, rtl
from pkbench.job import Job

# What sim/rtl/cores/function_unit.sv computes. Its instruction n takes 2^n cycles.
MIX = """
    Own() : Instruction({number}, 1 << {number}) {{}}
    std::uint64_t execute(std::uint32_t a, std::uint32_t b) override {{ return (a ^ b) * 5; }}
"""
REGISTERS = ("a1", "a2", "a3", "a4", "a5")
PREDICTED = (
    *["add {d}, {a}, {b}", "addi {d}, {a}, 421", "xor {d}, {a}, {b}"] * 2,
    *["lw {d}, {offset}(s0)", "sw {a}, {offset}(s0)"] * 2,
    *("srli {d}, {a}, 3", "mul {d}, {a}, {b}", "mulhu {d}, {a}, {b}", "divu {d}, {a}, {b}"),
    *("bltu {a}, zero, 2f; add {d}, {a}, s1; 2:", "j 2f; nop; 2:", "csrrw {d}, mscratch, {a}"),
)
OTHERS = (*PREDICTED, "bltu {a}, {b}, 2f; add {d}, {a}, s1; 2:")


def program(seed, tested, others=OTHERS, csr="mscratch"):
    """A loop in which the tested instructions have every kind of neighbour. It prints its data."""
    dice = random.Random(seed)

    def line():
        d, a, b = dice.choices(REGISTERS, k=3)
        text = dice.choice(tested if dice.random() < 0.3 else others)
        return text.format(d=d, a=a, b=b, offset=4 * dice.randrange(dice.choice((4, 500))))

    start = [f"li {each}, {dice.getrandbits(32)}" for each in REGISTERS]
    return riscv.assembled(
        "\n".join(
            [
                *(
                    f"la s0, data; li s1, -1; csrw {csr}, s1; li s1, 6; csrw mscratch, zero",
                    *start,
                    "1:",
                ),
                *(line() for _ in range(dice.choice((100, 400, 1500)))),
                "addi s1, s1, -1; bnez s1, 1b",
                "li a0, 1; mv a1, s0; li a2, 2000; li a7, 64; ecall; li a0, 0",
                riscv.EXIT,
                ".data; data:",
                *(f".word {dice.getrandbits(32)}" for _ in range(500)),
            ]
        )
    )


def cycles_on_both(pin, guest, on, on_rtl=None):
    ours, theirs = fast.run(Job(guest, (on,))), rtl.run_on(pin, Job(on_rtl or guest, (on,)))
    assert len(ours.output.stdout) == 2000
    assert ours.output == theirs.output
    assert ours.counters[0].instructions == theirs.counters[0].instructions
    return ours.counters[0].cycles, theirs.counters[0].cycles


@pytest.mark.parametrize("seed", range(8))
def test_carry_less_multiplication_takes_what_it_does_on_ibex(seed):
    guest = program(seed, [f"{name} {{d}}, {{a}}, {{b}}" for name in ("clmul", "clmulh", "clmulr")])
    for waits in (0, 1 + seed % 3):
        on = riscv.machine("ibex", "zbc+zbkc", **{"memory.wait_states": waits})
        ours, theirs = cycles_on_both("ibex-bitmanip", guest, on)
        assert ours == theirs


def test_ibex_takes_two_cycles_to_rotate_and_one_for_the_rest_of_zbkb():
    for text, cycles in (
        ("rori {d}, {a}, 7", 2),
        *((f"{name} {{d}}, {{a}}, {{b}}", 1) for name in ("andn", "pack")),
        *((f"{name} {{d}}, {{a}}", 1) for name in ("zip", "unzip")),
    ):
        on = riscv.machine("ibex", "zbkb", **{"zbkb.cycles": cycles})
        ours, theirs = cycles_on_both("ibex-bitmanip", program(0, [text]), on)
        assert ours == theirs


def on_the_cfu_port(number, others):
    mix = plugin("mix", MIX.format(number=number))
    custom = [f".insn r CUSTOM_0, {number}, 0, {{d}}, {{a}}, {{b}}"]
    for seed in range(4 * number, 4 * number + 4):
        # The engine lacks the CSR that turns the port on, and writes another in its place.
        guest, turning_on = (program(seed, custom, others, csr) for csr in ("mscratch", "0xbc0"))
        for latency in (1, 24):
            on = machine("vexriscv", mix, memory__latency=latency)
            yield cycles_on_both("vexriscv-cfu", guest, on, turning_on)


@pytest.mark.parametrize("number", range(5))
def test_a_custom_instruction_takes_what_it_does_on_vexriscvs_cfu_port(number):
    """FullCfu also loses a cycle less than Full to a mispredicted branch, as at a loop's end."""
    for ours, theirs in on_the_cfu_port(number, PREDICTED):
        assert ours - theirs in (0, 1)
    for ours, theirs in on_the_cfu_port(number, OTHERS):
        assert ours == pytest.approx(theirs, rel=0.01)
