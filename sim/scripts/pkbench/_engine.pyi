from typing import Any, TypedDict

from pkbench.elf import Image
from pkbench.job import Job

SOURCE_HASH: str

class Fault(Exception):
    """Its arguments are the cause and the address of the instruction at fault."""

class Result(TypedDict):
    output: dict[str, Any]
    counters: list[dict[str, int]]
    peak_stack_bytes: int
    peak_heap_bytes: int
    regions: int
    ended_in_region: bool

def run(image: Image, job: Job, markers: tuple[int, int] | None) -> Result: ...
