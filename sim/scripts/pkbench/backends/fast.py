"""The built-in engine: one execution of a program times all of a job's machines."""

import hashlib
import json
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from pkbench import _engine, elf
from pkbench.backends import engine, scratchpad, settings
from pkbench.errors import RunError
from pkbench.job import REGION_START, REGION_STOP, Job, Outcome, Output
from pkbench.machine.counters import STALLS, Counters


@cache
def version() -> str:
    """A hash of the engine's sources, and of the Python that loads and reads it."""
    digest = hashlib.sha256(_engine.SOURCE_HASH.encode())
    for source in (elf.__file__, engine.__file__, scratchpad.__file__, settings.__file__, __file__):
        digest.update(Path(source).read_bytes())
    return digest.hexdigest()[:12]


def run(job: Job) -> Outcome:
    return outcome_of(job, execute(elf.load(job.program.elf), job))


def execute(
    image: elf.Image,
    job: Job,
    *,
    profile: bool = False,
    trace: Callable[[bytes], object] | None = None,
    plain: bool = False,
) -> "_engine.Result":
    markers = _markers(image) if job.region == "kernel" else None
    try:
        return engine.call(image, job, markers, profile=profile, trace=trace, plain=plain)
    except _engine.Fault as fault:
        cause, address, _ = fault.args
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
    return Outcome(output, tuple(_counters(counts, result) for counts in result["counters"]), {})


def _counters(counts: dict[str, Any], result: "_engine.Result") -> Counters:
    of_plugins = {name: count for name, count in counts.items() if "." in name}
    return Counters(
        **{name: count for name, count in counts.items() if name not in of_plugins},
        cycles=counts["instructions"] + sum(counts.get(stall, 0) for stall in STALLS),
        mix_unit="instructions",
        peak_stack_bytes=result["peak_stack_bytes"],
        peak_heap_bytes=result["peak_heap_bytes"],
        plugin_counters=json.dumps(of_plugins) if of_plugins else None,
    )


def _markers(image: elf.Image) -> tuple[int, int]:
    if REGION_START not in image.symbols or REGION_STOP not in image.symbols:
        raise RunError(
            f"the program marks no kernel: call {REGION_START}() and {REGION_STOP}() round it "
            "and keep its symbols, or use --region whole"
        )
    return image.symbols[REGION_START] & ~1, image.symbols[REGION_STOP] & ~1
