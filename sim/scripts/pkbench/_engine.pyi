from typing import Any, NotRequired, TypedDict

from pkbench.elf import Image
from pkbench.job import Job

SOURCE_HASH: str

class Fault(Exception):
    """Its arguments are the cause and the address of the instruction at fault."""

class Profile(TypedDict):
    sites: list[tuple[int, int, dict[str, int]]]  # address, length and cost, in order of address
    call_targets: list[int]
    code_lines: int
    data_lines: dict[str, int]
    fully_associative_lru: tuple[int, int]  # I-misses and D-misses, as each interval is
    interval_instructions: int
    intervals: list[tuple[int, int]]

class Result(TypedDict):
    output: dict[str, Any]
    counters: list[dict[str, Any]]
    peak_stack_bytes: int | None
    peak_heap_bytes: int | None
    regions: int
    ended_in_region: bool
    profile: NotRequired[Profile]

def run(
    image: Image, job: Job, markers: tuple[int, int] | None, profile: bool = False
) -> Result: ...
