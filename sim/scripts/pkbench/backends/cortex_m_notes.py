"""What a user must know of a run on a Cortex-M, which its counts would not show."""

from collections.abc import Iterator

from pkbench import _engine
from pkbench.catalog import markers
from pkbench.elf import WRITE, Image
from pkbench.elf.firmware import SRAM
from pkbench.job import REGION_START, REGION_STOP, Job
from pkbench.sizes import format_size

UNMARKED = (
    f"the program marks no kernel: call {REGION_START}() and {REGION_STOP}() round it, or read "
    "DWT_CYCCNT before and after it, or use --region whole"
)


def hint(image: Image, cause: str) -> str:
    """What to add to the cause of a fault, if that was running for too long."""
    if image.firmware_sp is None or not ("endless" in cause or "--max-instructions" in cause):
        return ""
    return (
        "; DWT_CYCCNT and peripheral registers read as 0 and no interrupt comes, so a wait for "
        "any of them never ends"
    )


def notes(image: Image, job: Job, result: "_engine.Result") -> Iterator[str]:
    yield from _does_not_fit(image, job, result)
    if (address := result["halted_at"]) is not None:
        function = image.function_at(address)
        place = function.name if function else f"0x{address:08x}"
        yield f"the firmware did not exit, but came to rest in {place}"
    reads = result["cycle_counter_reads"]
    if job.region == "kernel" and reads > 2 and not markers.has_functions(image):
        yield (
            f"the program reads DWT_CYCCNT {reads:,} times, and the region runs from the first "
            "read to the last"
        )
    low = any(each.permissions & WRITE and each.address < SRAM for each in image.segments)
    if low and any(machine.flash.wait_states for machine in job.machines):
        yield f"the program has RAM below 0x{SRAM:08x}, and all that lies there is timed as flash"


def _does_not_fit(image: Image, job: Job, result: "_engine.Result") -> Iterator[str]:
    """Firmware lays out its own RAM. Other programs need what their stack and heap reached."""
    ram = image.ram_bytes
    if image.firmware_sp is None:
        ram += (result["peak_stack_bytes"] or 0) + (result["peak_heap_bytes"] or 0)
    for name, needed, sizes in (
        ("flash", image.flash_bytes, {machine.flash.bytes for machine in job.machines}),
        ("RAM", ram, {machine.ram.bytes for machine in job.machines}),
    ):
        for size in sorted(size for size in sizes if 0 < size < needed):
            yield (
                f"would not fit the chip: it needs at least {needed:,} bytes of {name}, and "
                f"{name.lower()}.bytes is {format_size(size)}"
            )
