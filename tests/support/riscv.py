"""RISC-V programs that are built without our runtime, and the machines to run them on."""

import subprocess
import tempfile
from pathlib import Path

from pkbench.machine import load_machine
from pkbench.machine.files import machine_path
from pkbench.program import Program
from pkbench.targets.riscv import EXTENSIONS, PICOLIBC

EVERYTHING = "+".join(EXTENSIONS)
EXIT = "\nli a7, 93\necall\n"
_MARCH = "_".join(["rv32imac", *(name for name in EXTENSIONS if len(name) > 1)])


def machine(name="ibex", extensions="none", **keys):
    return load_machine(machine_path(name), {"core.extensions": extensions, **keys})


def linked(source: str, suffix: str, *flags: str) -> Program:
    with tempfile.TemporaryDirectory() as folder:
        path, elf = Path(folder) / f"program{suffix}", Path(folder) / "program"
        path.write_text(source)
        command = [PICOLIBC.cc, "-misa-spec=2.2", "-mabi=ilp32", *flags, path, "-o", elf]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr[:2000]
        return Program(elf.read_bytes(), ("program",))


def assembled(text: str, *flags: str) -> Program:
    """Only an instruction that is written with `c.` is compressed."""
    start = ".option norvc\n.option norelax\n.global _start\n_start:\n"
    lines = (
        f".option rvc\n{line}\n.option norvc" if line.strip().startswith("c.") else line
        for line in text.splitlines()
    )
    return linked(start + "\n".join(lines) + "\n", ".s", f"-march={_MARCH}", "-nostdlib", *flags)
