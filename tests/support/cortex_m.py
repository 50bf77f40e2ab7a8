"""Building and running small programs for the Cortex-M cores."""

import subprocess
import tempfile
from pathlib import Path

from support import engine

from pkbench.build import cache, toolchain
from pkbench.job import Outcome
from pkbench.machine import Machine, load_machine
from pkbench.machine.files import machine_path
from pkbench.program import Program
from pkbench.targets.arm import NEWLIB

CORES = ("cortex-m3", "cortex-m4")

# As a vendor's: the vector table first, and .data stored in flash for the start-up code to copy.
LINKER_SCRIPT = """
MEMORY { FLASH : ORIGIN = 0x08004000, LENGTH = 240K  RAM : ORIGIN = 0x20000000, LENGTH = 20K }
_estack = ORIGIN(RAM) + LENGTH(RAM);
SECTIONS {
    .isr_vector : { KEEP(*(.isr_vector)) } > FLASH
    .text : { *(.text*) *(.rodata*) . = ALIGN(4); } > FLASH
    .data : { _sdata = .; *(.data*) *(.ramfunc) . = ALIGN(4); _edata = .; } > RAM AT> FLASH
    _sidata = LOADADDR(.data);
    .bss : { *(.bss*) } > RAM
}
"""
START_UP = """
extern unsigned _estack, _sdata, _edata, _sidata;
int main(void);
void quit(int status) {
    const int block[2] = {0x20026, status};
    register int r0 __asm__("r0") = 0x20;
    register const int* r1 __asm__("r1") = block;
    __asm__ volatile("bkpt 0xab" : : "r"(r0), "r"(r1) : "memory");
}
void Reset_Handler(void) {
    const unsigned* from = &_sidata;
    for (volatile unsigned* to = &_sdata; to < &_edata;) *to++ = *from++;
    quit(main());
}
__attribute__((section(".isr_vector"))) void* const vectors[] = {&_estack, Reset_Handler};
#define REGISTER(address) (*(volatile unsigned*)(address))
#define CYCCNT REGISTER(0xe0001004)
"""


def machine(name: str, **settings) -> Machine:
    return load_machine(machine_path(name), settings)


def run(program: Program, name="cortex-m4", **options) -> Outcome:
    return engine.run(program, [machine(name)], **options)


def firmware(source: str, core="cortex-m3") -> Program:
    """C with a `main`, whose result leaves by semihosting. The ELF names no entry point."""

    def make(folder):
        (folder / "main.c").write_text(START_UP + source)
        (folder / "chip.ld").write_text(LINKER_SCRIPT)
        flags = [f"-mcpu={core}", "-O1", "-nostdlib", "-Tchip.ld"]
        toolchain.run([NEWLIB.cc, *flags, "main.c", "-o", "firmware.elf"], folder)

    key = cache.key_of(toolchain.identity(NEWLIB), START_UP, LINKER_SCRIPT, source, core)
    return Program((cache.entry("snippets", key, make) / "firmware.elf").read_bytes(), ("fw",))


def assemble(text: str, core="cortex-m4", fpu="vfpv4-d16") -> bytes:
    """Given the M4's own FPU, GNU as refuses the scalar VMOV that the manual lists for it."""
    with tempfile.TemporaryDirectory() as folder:
        done = subprocess.run(
            ["arm-none-eabi-as", f"-mcpu={core}", f"-mfpu={fpu}", "-W", "-o", "code.o"],
            input=f".syntax unified; .thumb; {text}\n",
            cwd=folder,
            text=True,
            capture_output=True,
            check=False,
        )
        if done.returncode:
            raise ValueError(done.stderr)
        toolchain.run(["arm-none-eabi-objcopy", "-Obinary", "code.o", "code"], Path(folder))
        return (Path(folder) / "code").read_bytes()
