"""Running a program on Unicorn's ARM926, an ARMv5TE core, with no help from our loader."""

import io
from dataclasses import dataclass, field
from itertools import pairwise

import unicorn
from elftools.elf.elffile import ELFFile
from support.raw_elf import words
from unicorn import arm_const as arm

from pkbench.program import Program

PAGE = 4096
MEGABYTE = 1 << 20
USER_MODE = 0x10
SUPERVISOR_CALL = 2
EXIT, READ, WRITE, OPEN, CLOSE, LSEEK = 1, 3, 4, 5, 6, 19


@dataclass
class Run:
    """`fetches` holds (address, size) and `accesses` (address, size, is a store), if traced."""

    stdout: bytes = b""
    fetches: list = field(default_factory=list)
    accesses: list = field(default_factory=list)
    accesses_before: list = field(default_factory=list)  # for each fetch

    def in_order(self) -> list[tuple[str, int, int]]:
        """Both, as ("fetch", "load" or "store", address, size)."""
        events, ends = [], [*self.accesses_before, len(self.accesses)]
        for fetch, (start, end) in zip(self.fetches, pairwise(ends), strict=True):
            events.append(("fetch", *fetch))
            events += [("store" if s else "load", a, n) for a, n, s in self.accesses[start:end]]
        return events


def new_cpu() -> unicorn.Uc:
    cpu = unicorn.Uc(unicorn.UC_ARCH_ARM, unicorn.UC_MODE_ARM)
    cpu.ctl_set_cpu_model(arm.UC_CPU_ARM_926)
    cpu.reg_write(arm.UC_ARM_REG_CPSR, USER_MODE)
    return cpu


def run(program: Program, *, trace=False) -> Run:
    result = Run()
    cpu = new_cpu()
    entry = _load(cpu, program)
    system = _System(program)
    cpu.hook_add(unicorn.UC_HOOK_INTR, system.call)
    if trace:

        def fetch(_cpu, address, size, _data):
            # Unicorn runs the halves of a Thumb BL apart where they straddle one of its 1 KB pages.
            follows_a_half = address % 1024 == 0 and result.fetches[-1:] == [(address - 2, 2)]
            if follows_a_half and cpu.mem_read(address - 1, 1)[0] >> 3 == 0b11110:
                result.fetches[-1] = (address - 2, 4)
                return
            result.fetches.append((address, size))
            result.accesses_before.append(len(result.accesses))

        def access(_cpu, kind, address, size, _value, _data):
            result.accesses.append((address, size, kind == unicorn.UC_MEM_WRITE))

        cpu.hook_add(unicorn.UC_HOOK_CODE, fetch)
        cpu.hook_add(unicorn.UC_HOOK_MEM_READ | unicorn.UC_HOOK_MEM_WRITE, access)
    cpu.emu_start(entry, 0)
    assert system.exited
    result.stdout = system.streams[1].getvalue()
    return result


def _load(cpu: unicorn.Uc, program: Program) -> int:
    """The arguments go where docs/guests.md says, since reading them touches the D-cache."""
    file = ELFFile(io.BytesIO(program.elf))
    segments = list(file.iter_segments("PT_LOAD"))
    end = max(each["p_vaddr"] + each["p_memsz"] for each in segments)
    sp = -(-end // MEGABYTE) * MEGABYTE + 9 * MEGABYTE
    cpu.mem_map(PAGE, sp - PAGE)
    for segment in segments:
        cpu.mem_write(segment["p_vaddr"], segment.data())
    pointers = []
    for argument in program.argv:
        sp -= len(argument) + 1
        cpu.mem_write(sp, argument.encode())
        pointers.append(sp)
    vector = words(len(pointers), *pointers, 0, 0, 0, 0)
    sp = (sp - len(vector)) & ~15
    cpu.mem_write(sp, vector)
    cpu.reg_write(arm.UC_ARM_REG_SP, sp)
    return file["e_entry"]


class _System:
    """The six calls that our runtime makes, for programs that use them properly."""

    def __init__(self, program: Program):
        self.files = program.files
        self.streams = {0: io.BytesIO(program.stdin), 1: io.BytesIO(), 2: io.BytesIO()}
        self.exited = False

    def call(self, cpu, interrupt, _data):
        assert interrupt == SUPERVISOR_CALL, f"at {cpu.reg_read(arm.UC_ARM_REG_PC):#x}"
        a, b, c, number = (cpu.reg_read(arm.UC_ARM_REG_R0 + index) for index in (0, 1, 2, 7))
        result = 0
        if number == EXIT:
            self.exited = True
            cpu.emu_stop()
        elif number == READ:
            data = self.streams[a].read(c)
            cpu.mem_write(b, data)
            result = len(data)
        elif number == WRITE:
            result = self.streams[a].write(cpu.mem_read(b, c))
        elif number == OPEN:
            name = cpu.mem_read(a, 256).split(b"\0")[0].decode()
            result = min(set(range(64)) - set(self.streams))
            self.streams[result] = io.BytesIO(self.files.get(name, b""))
        elif number == LSEEK:
            result = self.streams[a].seek(b - (b >> 31 << 32), c)
        else:
            assert number == CLOSE
            del self.streams[a]
        cpu.reg_write(arm.UC_ARM_REG_R0, result)
