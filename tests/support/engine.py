"""Running a program on the built-in engine."""

from pkbench.backends import fast
from pkbench.job import Job, Limits, Outcome
from pkbench.machine import load_machine
from pkbench.machine.counters import Counters
from pkbench.program import Program


def run(program: Program, machines=(), *, region="whole", **limits) -> Outcome:
    """On the default machine, unless others are given. `limits` are fields of Limits."""
    return fast.run(Job(program, tuple(machines) or (load_machine(),), region, Limits(**limits)))


def count(program: Program, **options) -> Counters:
    return run(program, **options).counters[0]
