"""Building and running small programs for the Cortex-M cores."""

from pkbench import elf
from pkbench.backends import fast
from pkbench.job import Job, Limits, Outcome
from pkbench.machine import load_machine
from pkbench.program import Program


def run(program: Program, core="cortex-m4", *, region="whole", **limits) -> Outcome:
    job = Job(program, (load_machine(),), region, Limits(**limits))
    return fast.outcome_of(job, fast.execute(elf.load(program.elf, core), job))
