"""gem5's measurements of the timing rules' loops. To remake them:

GEM5=... PYTHONPATH=tests python -m support.gem5_rules
"""

import csv
import hashlib
import io
import os
from concurrent.futures import ThreadPoolExecutor

from elftools.elf.elffile import ELFFile
from support.timing_rules import RULES, Rule

from pkbench.backends import gem5
from pkbench.backends.gem5.counters import counters
from pkbench.backends.gem5.simulation import simulate
from pkbench.job import Job
from pkbench.program import Program
from pkbench.validate.reference import SHIPPED

FILE = SHIPPED.with_name("gem5-rules.csv")
ITERATIONS = 2000
COUNTS = ("instructions", "cycles", "icache_misses", "dcache_misses", "writebacks")


def code_sha256(program: Program) -> str:
    """Of the code and data alone, which no version of the compiler or the linker changes."""
    elf = ELFFile(io.BytesIO(program.elf))
    content = b"".join(elf.get_section_by_name(name).data() for name in (".text", ".data"))
    return hashlib.sha256(content).hexdigest()


def measure(rule: Rule) -> dict[str, str]:
    program = rule.program(ITERATIONS)
    _, run = simulate(Job(program, (rule.machine,)), rule.machine, ideal_memory=False)
    measured = counters(run, run, rule.machine)
    keys = {"rule": rule.name, "code_sha256": code_sha256(program), "machine_id": rule.machine.id}
    counts = {name: str(getattr(measured, name)) for name in COUNTS}
    return keys | counts | {"backend_version": gem5.version()}


def recorded() -> dict[str, dict[str, str]]:
    with FILE.open(newline="") as file:
        return {row["rule"]: row for row in csv.DictReader(file)}


if __name__ == "__main__":
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        rows = list(pool.map(measure, RULES))
    with FILE.open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)
