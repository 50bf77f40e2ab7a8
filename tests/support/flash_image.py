"""Flash images from a few lines of Thumb-2, whose region is marked by two reads of DWT_CYCCNT."""

import subprocess
import tempfile
from functools import cache
from pathlib import Path

from pkbench.backends import fast
from pkbench.job import Job
from pkbench.machine import load_machine, machine_path
from pkbench.program import Program
from pkbench.targets.cortex_m.firmware import raw_image

ENTRY, STOP = 0x10, 0x8

# The division lets the queue fill, and each ADD keeps the body apart from a read of the counter.
# So the frame takes 4 cycles without wait states, and the body starts on a 16-byte boundary.
FRAME_CYCLES = 4
_FRAME = """
    .syntax unified
    .cpu cortex-m4
    .fpu fpv4-sp-d16
    .thumb
    .word 0x20001000, {entry} + 1
stop:
    b stop
    .org {entry}
    ldr r12, =0xe0001004
    ldr r7, =0x20000100
    ldr r6, =table
    str r7, [r7]
    movs r5, #0
    mvn r10, #0
    mov r11, #1
    {setup}
    b.w start
    .ltorg
    .balign 16
start:
    nop.w
    nop
    udiv r11, r10, r11
    ldr.w r11, [r12]
    add r10, r10
    {body}
    add r10, r10
    ldr.w r11, [r12]
    b.w stop
    .balign 256
    {after}
    .ltorg
    .balign 256
table:
    .space 1024
"""


@cache
def assemble(body: str, setup: str = "", after: str = "") -> bytes:
    """r5 is 0, r6 points to 1 KB of flash, and r7 to a word of RAM that holds its own address."""
    source = _FRAME.format(entry=ENTRY, setup=setup, body=body, after=after)
    with tempfile.TemporaryDirectory() as folder:
        run = {"cwd": folder, "check": True}
        subprocess.run(["arm-none-eabi-as", "-o", "a.o"], input=source, text=True, **run)
        subprocess.run(["arm-none-eabi-objcopy", "-O", "binary", "a.o", "a.bin"], **run)
        return (Path(folder) / "a.bin").read_bytes()


def machine(name: str, **flash):
    return load_machine(machine_path(name), {f"flash.{key}": each for key, each in flash.items()})


def counters(data: bytes, *machines, plain=False):
    job = Job(Program(b"", ("image",)), machines, "kernel")
    image = raw_image(0, data, machines[0].core.model, stop=STOP)
    return fast.outcome_of(job, fast.execute(image, job, plain=plain)).counters
