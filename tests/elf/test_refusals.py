"""A file that cannot run is refused before it starts, with the cause and flags that would work."""

import random
import re
import struct
import sys
from pathlib import Path

import pytest
from support import engine, foreign, guest, raw_elf
from support.foreign import GLIBC, SEMIHOSTING

from pkbench import elf, targets
from pkbench.errors import PkbenchError
from pkbench.program import Program

MAIN = "int main(void) { return 5; }"
BARE = "void _start(void) { for (;;); }"
NO_LIBRARY = ("arm-none-eabi-gcc", "-nostdlib", "-Wl,--no-warn-mismatch")
CODE = (0x10000, bytes(64), raw_elf.READ | raw_elf.EXECUTE)


def refusal(content):
    with pytest.raises(PkbenchError) as error:
        elf.load(content)
    assert "-static -march=armv5te -mfloat-abi=soft" in str(error.value)
    return str(error.value)


def patched(content, offset, replacement):
    return content[:offset] + replacement + content[offset + len(replacement) :]


@pytest.mark.parametrize(
    ("source", "command", "cause"),
    [
        (MAIN, GLIBC[:1], "dynamically linked"),
        (MAIN, (GLIBC[0], "-no-pie"), "dynamically linked"),
        (MAIN, (GLIBC[0], "-shared"), "shared library"),
        (MAIN, (GLIBC[0], "-c"), "object file"),
        (MAIN, (*GLIBC, "-march=armv7-a"), "built for ARMv7, and the core is ARMv5TE"),
        (MAIN, (*GLIBC, "-march=armv7-a", "-s"), "built for ARMv7"),
        (BARE, (*NO_LIBRARY, "-march=armv6"), "built for ARMv6,"),
        (BARE, (*NO_LIBRARY, "-mcpu=cortex-m0"), "built for ARMv6S-M"),
        (BARE, (*NO_LIBRARY, "-march=armv5te+fp", "-mfloat-abi=hard"), "is hard-float"),
        (BARE, (*NO_LIBRARY, "-march=armv5te+fp", "-mfloat-abi=softfp"), "uses VFP"),
        (BARE, (*NO_LIBRARY, "-march=armv7-a+fp", "-mfloat-abi=hard"), "ARMv7.*hard-float"),
        (MAIN, ("arm-none-eabi-gcc", "--specs=nosys.specs"), "bare board"),
        (BARE, (*NO_LIBRARY, "-mbig-endian"), "big-endian"),
    ],
    ids=lambda value: " ".join(value[1:]) if isinstance(value, tuple) else "",
)
def test_the_wrong_flags(source, command, cause):
    assert re.search(cause, refusal(foreign.compiled(source, command)))


def test_the_advised_flags_work():
    commands = re.findall("`(.*?)`", targets.of("xscale").advice("xscale"))
    assert len(commands) == 2
    for command in commands:
        assert engine.run(foreign.from_c(MAIN, tuple(command.split()))).output.exit_status == 5


@pytest.mark.parametrize(
    ("elf_class", "machine", "name"),
    [(2, 183, "AArch64"), (2, 62, "x86-64"), (1, 3, "32-bit x86"), (1, 999, "machine 999")],
)
def test_another_processor(elf_class, machine, name):
    header = b"\x7fELF" + bytes([elf_class, 1, 1]) + bytes(9) + struct.pack("<HH", 2, machine)
    assert name in refusal(header + bytes(200))


def test_a_program_of_the_hosts():
    assert "not 32-bit ARM" in refusal(Path(sys.executable).read_bytes())


@pytest.mark.parametrize("content", [b"", b"\x7fEL", MAIN.encode(), b"#!/bin/sh\n", bytes(999)])
def test_not_an_elf(content):
    assert "not an ELF file" in refusal(content)


def test_a_file_cut_short_anywhere():
    whole = foreign.compiled(MAIN, SEMIHOSTING)
    for size in [4, 20, 51, 52, 100, 5000, len(whole) // 2, len(whole) - 1]:
        assert "truncated" in refusal(whole[:size])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (patched(raw_elf.program(0x10000, CODE).elf, 36, bytes(4)), "old ARM ABI"),
        (raw_elf.program(0x20000, CODE).elf, "starts at 0x00020000, where it has no code"),
        (raw_elf.program(0x10000, CODE, (0x10020, bytes(8), 6)).elf, "overlap at 0x00010020"),
        (raw_elf.program(0x10000, CODE, (0xFFFFFFF0, bytes(64), 6)).elf, "user memory ends"),
        (patched(raw_elf.program(0x10000, CODE).elf, 72, bytes(4)), "too many bytes"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_impossible_layout(content, cause):
    assert cause in refusal(content)


def test_damaged_files_are_refused_or_run_but_never_crash():
    whole = guest.from_assembly("ldr r0, =word\nldr r0, [r0]\n.data\nword: .word 0").elf
    meaningful = [at for at in range(len(whole)) if any(whole[max(at - 3, 0) : at + 1])]
    rng = random.Random(1)
    finished = refused = 0
    for _ in range(1500):
        content = whole
        for _ in range(rng.randint(1, 4)):
            edge = rng.choice([0, 1, 0x7FFFFFFF, 0xBFFF0000, -1, len(whole)])
            at, noise = rng.choice(meaningful), rng.randbytes(1)
            content = patched(content, *rng.choice([(at, noise), (at & ~3, raw_elf.words(edge))]))
        try:
            if rng.random() < 0.1:
                engine.run(Program(content, ("damaged",)), instructions=10_000)
                finished += 1
            else:
                elf.load(content).function_at(0x10004)
        except PkbenchError:
            refused += 1
    assert finished > 20
    assert refused > 200
