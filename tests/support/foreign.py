"""Programs as users build them, with none of our runtime."""

import subprocess

from pkbench.build import cache
from pkbench.program import Program

GLIBC = ("arm-linux-gnueabi-gcc", "-static", "-O2")
SEMIHOSTING = ("arm-none-eabi-gcc", "-mcpu=xscale", "--specs=rdimon.specs", "-O2")
# qemu 10 maps a guest at its own addresses, and a host may keep the lowest 64 KB from it.
_ABOVE_64KB = "-Wl,-Ttext-segment=0x10000"
TOOLCHAINS = {
    "glibc": GLIBC,
    "glibc-thumb": (*GLIBC, "-mthumb"),
    "semihosting": (*SEMIHOSTING, _ABOVE_64KB),
    "semihosting-thumb": (*SEMIHOSTING, _ABOVE_64KB, "-mthumb"),
}


def compiled(source: str, command) -> bytes:
    def make(folder):
        (folder / "main.c").write_text(source)
        subprocess.run([*command, "main.c", "-o", "program.elf", "-lm"], cwd=folder, check=True)

    key = cache.key_of(source, command)
    return (cache.entry("snippets", key, make) / "program.elf").read_bytes()


def from_c(source: str, command=GLIBC, *, args=(), files=None, stdin=b"") -> Program:
    return Program(compiled(source, command), ("program.elf", *args), files or {}, stdin)
