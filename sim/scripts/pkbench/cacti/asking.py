"""Asking CACTI what one array costs, or main memory."""

import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from string import Template

from pkbench.cacti.program import obtain
from pkbench.errors import PkbenchError, RunError
from pkbench_analysis.energy.parts import WORD_BYTES
from pkbench_analysis.energy.technology import Cost, Shape

KELVIN = 330
_NODES_NM = range(22, 91)
_DEVICES = {"lstp": "low-standby-power", "lop": "low-operating-power", "hp": "high-performance"}
_ADDRESS_BITS, _VALID_AND_DIRTY_BITS = 32, 2
_DRAM_BYTES, _DRAM_BANKS, _DRAM_PINS, _DRAM_BURST, _DRAM_MHZ = 64 << 20, 4, 32, 8, 400


@dataclass(frozen=True)
class Process:
    nanometres: int
    devices: str

    @classmethod
    def named(cls, name: str) -> "Process":
        match = re.fullmatch(rf"(\d\d) ?nm(?:[-_ ]({'|'.join(_DEVICES)}))?", name.strip().lower())
        if not match or int(match[1]) not in _NODES_NM:
            raise PkbenchError(
                f"{name!r} is not a technology of CACTI's; give 22nm to 90nm, then -lstp, -lop or "
                "-hp, like 65nm-lstp"
            )
        return cls(int(match[1]), match[2] or "lstp")

    @property
    def name(self) -> str:
        return f"{self.nanometres}nm-{self.devices}"

    @property
    def description(self) -> str:
        return f"CACTI 7.0, {self.nanometres} nm {_DEVICES[self.devices]} devices at {KELVIN} K"


def array_cost(process: Process, shape: Shape) -> Cost | None:
    """None if CACTI refuses the shape, which it may do with exit status 0."""
    kind, sizes = shape
    if kind == "ram":
        said = _ask(process, size_bytes=sizes[0])
    elif kind == "cam":
        # A CAM has its bits divided by the tag size as rows, and CACTI's own tag size is 48 bits
        # (DynamicParameter::init_CAM in parameter.cc).
        said = _ask(
            process,
            kind="cam",
            size_bytes=sizes[0] * _ADDRESS_BITS // 8,
            tag_bits=_ADDRESS_BITS,
            ways=0,
            search_ports=1,
        )
    else:
        size_bytes, ways, line_bytes = sizes
        # With one set, CACTI's answer hardly depends on the size.
        if size_bytes == ways * line_bytes:
            return None
        said = _ask(
            process,
            kind="cache",
            size_bytes=size_bytes,
            ways=ways,
            block_bytes=line_bytes,
            tag_bits=_ADDRESS_BITS - (size_bytes // ways - 1).bit_length() + _VALID_AND_DIRTY_BITS,
            port_bits=8 * (line_bytes if kind == "l2" else WORD_BYTES),
            mode="sequential" if kind == "l2" else "normal",
        )
    # CACTI's "height x width" of a cache is a box round its data and tag arrays, with empty space
    # (find_area in cacti_interface.cc). Composed caches are sums of arrays, so every area is.
    areas = re.findall(r"array: Area \(mm2\): ([\d.e-]+)", said)
    if not areas:
        return None
    reading = "associative search energy" if kind == "cam" else "read energy"
    return Cost(
        1e3 * _number(said, f"Total dynamic {reading}"),
        1e3 * _number(said, "Total dynamic write energy"),
        _number(said, "Total leakage power") + _number(said, "Total gate leakage power"),
        sum(map(float, areas)),
    )


def memory_pj_per_byte(*, writing: bool) -> float:
    """A burst that opens and closes its row, and the pins' power for as long as it lasts.

    The memory is another chip, so it is the same whatever the core's technology.
    """
    burst_bytes = _DRAM_PINS * _DRAM_BURST // 8
    said = _ask(
        Process(90, "lstp"),
        kind="main memory",
        size_bytes=_DRAM_BYTES,
        banks=_DRAM_BANKS,
        block_bytes=burst_bytes,
        port_bits=_DRAM_PINS,
        burst=_DRAM_BURST,
        cells="comm-dram",
        interface="LPDDR2",
        io_state="WRITE" if writing else "READ",
    )
    steps = ("Activate", "Write" if writing else "Read", "Precharge")
    core_pj = 1e3 * sum(_number(said, f"{step} Energy") for step in steps)
    pins_mw = sum(_number(said, each) for each in ("IO Dynamic", "PHY Power", "IO Termination"))
    # Two beats a clock. A milliwatt for a nanosecond is a picojoule.
    burst_ns = _DRAM_BURST / 2 * 1e3 / _DRAM_MHZ
    return (core_pj + pins_mw * burst_ns) / burst_bytes


def _ask(process: Process, **settings: object) -> str:
    devices = f"itrs-{process.devices}"
    usual = {"kind": "ram", "ways": 1, "block_bytes": WORD_BYTES, "port_bits": 8 * WORD_BYTES}
    usual |= {"tag_bits": '"default"', "mode": "normal", "search_ports": 0, "banks": 1}
    usual |= {"microns": process.nanometres / 1e3, "kelvin": KELVIN, "cells": devices}
    usual |= {"interface": "LPDDR2", "io_state": "READ", "bus_mhz": _DRAM_MHZ}
    usual |= {"data_pins": _DRAM_PINS, "burst": _DRAM_BURST}
    usual |= {"devices": devices}
    template = Template(Path(__file__).with_name("settings.cfg").read_text(encoding="utf-8"))
    program = obtain()
    with tempfile.TemporaryDirectory() as scratch:
        # CACTI reads its technology files from the working folder, and may write there.
        Path(scratch, "tech_params").symlink_to(program.parent / "tech_params")
        Path(scratch, "in.cfg").write_text(template.substitute(usual | settings))
        done = subprocess.run(
            [program, "-infile", "in.cfg"], cwd=scratch, capture_output=True, text=True, check=False
        )
    return done.stdout


def _number(said: str, label: str) -> float:
    if match := re.search(rf"{label}[^:=\n]*[:=] *([\d.]+(?:e[-+]?\d+)?)\s", said):
        return float(match[1])
    raise RunError(f"CACTI gave no {label.lower()}; it said: {' '.join(said.split())[-200:]}")
