"""The built-in engine: one execution of a program times all of a job's machines."""

import hashlib
from functools import cache
from pathlib import Path

from pkbench import _engine, elf
from pkbench.errors import RunError
from pkbench.job import REGION_START, REGION_STOP, Job, Outcome, Output
from pkbench.machine.counters import STALLS, Counters


@cache
def version() -> str:
    """A hash of the engine's sources, and of the Python that loads and reads it."""
    digest = hashlib.sha256(_engine.SOURCE_HASH.encode())
    for source in (elf.__file__, __file__):
        digest.update(Path(source).read_bytes())
    return digest.hexdigest()[:12]


def run(job: Job) -> Outcome:
    return outcome_of(job, execute(elf.load(job.program.elf), job))


def execute(image: elf.Image, job: Job, *, profile: bool = False) -> "_engine.Result":
    for machine in job.machines:
        if sections := machine.significant.keys() & {"icache", "dcache", "l2", "scratchpad"}:
            raise RunError(f"the engine does not model the {min(sections)}.* keys")
    try:
        return _engine.run(image, job, _markers(image) if job.region == "kernel" else None, profile)
    except _engine.Fault as fault:
        cause, address = fault.args
        function = image.function_at(address)
        place = f" in {function.name}" if function else ""
        raise RunError(f"{cause}, at 0x{address:08x}{place}") from None
    except MemoryError:
        raise RunError("the host has too little memory for this program") from None


def outcome_of(job: Job, result: "_engine.Result") -> Outcome:
    output = Output(**result["output"])
    # A guest that gave up early is better reported by its exit status and message.
    if output.exit_status == job.program.expect_exit:
        if result["ended_in_region"]:
            raise RunError(f"the program ended without calling {REGION_STOP}()")
        if result["regions"] == 0:
            raise RunError(f"the program never called {REGION_START}()")
    counters = tuple(
        Counters(
            **counts,
            cycles=counts["instructions"] + sum(counts[stall] for stall in STALLS),
            mix_unit="instructions",
            peak_stack_bytes=result["peak_stack_bytes"],
            peak_heap_bytes=result["peak_heap_bytes"],
        )
        for counts in result["counters"]
    )
    return Outcome(output, counters, {})


def _markers(image: elf.Image) -> tuple[int, int]:
    if REGION_START not in image.symbols or REGION_STOP not in image.symbols:
        raise RunError(
            f"the program marks no kernel: call {REGION_START}() and {REGION_STOP}() round it "
            "and keep its symbols, or use --region whole"
        )
    return image.symbols[REGION_START] & ~1, image.symbols[REGION_STOP] & ~1
