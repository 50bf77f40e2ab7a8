"""Whether a program marks a region for `--region kernel`, which is known before it runs."""

import re

from pkbench import targets
from pkbench.elf import EXECUTE, Image
from pkbench.job import REGION_START, REGION_STOP

UNMARKED = (
    f"the program marks no kernel: call {REGION_START}() and {REGION_STOP}() round it and keep "
    "its symbols, or use gem5's m5ops, or use --region whole"
)


def has_functions(image: Image) -> bool:
    return REGION_START in image.symbols and REGION_STOP in image.symbols


def has_m5ops(image: Image) -> bool:
    """Whether its code has one of gem5's pseudo-instructions that start a region."""
    pattern = targets.of(image.core).m5_region_start
    return pattern is not None and any(
        (segment.address + match.start()) % 4 == 0
        for segment in image.segments
        if segment.permissions & EXECUTE
        for match in re.finditer(pattern, segment.data)
    )


def marks_region(image: Image) -> bool:
    """Only a run can tell whether a program reads its core's cycle counter."""
    return has_functions(image) or has_m5ops(image) or bool(targets.of(image.core).cycle_counter)
