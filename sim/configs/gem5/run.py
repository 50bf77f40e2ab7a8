"""Runs one ARM program on gem5's MinorCPU, as the machine that a pkbench machine file describes.

    gem5.opt sim/configs/gem5/run.py --set l1.icache_bytes=1KB -- guest.elf ARGUMENT...

Beside gem5's own files it writes run.json: why the run ended, and the ticks that were measured.
"""

from __future__ import annotations

import argparse
import json
import os
import sys
import time
from pathlib import Path
from typing import Any

import _m5.core
import m5
import machine_file
import memory_system
import minor_core
from m5 import objects
from m5.params import PcCountPair

_SLICE_TICKS = 200_000 * memory_system.CYCLE_TICKS
_SLICE_ENDED = "simulate() limit reached"
_MARKER_REACHED = "simpoint starting point found"
_GUEST_EXITED = "exiting with last active thread context"


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    add = parser.add_argument
    add("--machine", type=Path, help="a machine file, TOML or JSON; the default is xscale.toml")
    add("--set", action="append", default=[], metavar="KEY=VALUE", help="change a machine key")
    add("--ideal-memory", action="store_true", help="every access takes the time of a hit")
    add(
        "--region",
        nargs=2,
        type=lambda text: int(text, 0),
        metavar=("START", "STOP"),
        help="measure between these two addresses; the first block of stats.txt is then that",
    )
    add("--executable", help="the ELF, where it is not the first word of the command")
    add("--stdin", default="cin", help="the guest's standard input")
    add("--stdout", default="cout", help="the guest's standard output, in gem5's output folder")
    add("--stderr", default="cerr", help="the guest's standard error, in gem5's output folder")
    add("--max-instructions", type=int, default=0, help="stop after this many")
    add("--memory-mib", type=int, default=256, help="the size of the simulated memory")
    add("--stop-if-orphaned", action="store_true", help="end when the parent process does")
    add("--describe", action="store_true", help="write gem5.json, about this gem5, and stop")
    add("command", nargs="*", help="the program and its arguments, after --")
    return parser


def _system(options: argparse.Namespace, machine: dict[str, Any]) -> Any:
    system = objects.System(
        mem_mode="timing", mem_ranges=[objects.AddrRange(f"{options.memory_mib}MiB")]
    )
    system.voltage = objects.VoltageDomain()
    system.clk_domain = objects.SrcClockDomain(
        clock=f"{memory_system.CYCLE_TICKS}ps", voltage_domain=system.voltage
    )
    system.cpu = minor_core.build(machine)
    system.cpu.max_insts_any_thread = options.max_instructions
    system.cpu.createInterruptController()
    memory_system.attach(system, machine, options.ideal_memory)

    executable = options.executable or options.command[0]
    system.workload = objects.SEWorkload.init_compatible(executable)
    system.cpu.workload = objects.Process(
        executable=executable,
        cmd=options.command,
        cwd=str(Path.cwd()),
        input=options.stdin,
        output=options.stdout,
        errout=options.stderr,
    )
    system.cpu.createThreads()

    if options.region:
        targets = [PcCountPair(address, 1) for address in options.region]
        system.markers = objects.PcCountTrackerManager(targets=targets)
        system.cpu.marker_tracker = objects.PcCountTracker(
            targets=targets, core=system.cpu, ptmanager=system.markers
        )
    return system


def _simulate(system: Any, options: argparse.Namespace, parent: int) -> dict[str, Any]:
    marker_ticks: list[int] = []
    while True:
        event = m5.simulate(_SLICE_TICKS)
        cause = event.getCause()
        if options.stop_if_orphaned and os.getppid() != parent:
            sys.exit("the parent process has ended")
        if cause == _MARKER_REACHED:
            reached = system.markers.getCurrentPcCountPair().get_pc()
            if reached != options.region[len(marker_ticks)]:
                cause = "the region's stop was reached before its start"
                break
            if marker_ticks:
                m5.stats.dump()
            else:
                m5.stats.reset()
            marker_ticks.append(m5.curTick())
        elif cause != _SLICE_ENDED:
            break
    return {
        "cause": cause,
        "exit_status": event.getCode() if cause == _GUEST_EXITED else None,
        "measured_ticks": marker_ticks if options.region else [0, m5.curTick()],
        "cycle_ticks": memory_system.CYCLE_TICKS,
        "cpu_seconds": time.process_time(),
    }


def main() -> None:
    parent = os.getppid()
    parser = _parser()
    options = parser.parse_args()
    folder = Path(m5.options.outdir)
    if options.describe:
        about = {
            "version": _m5.core.gem5Version,
            "compiled": _m5.core.compileDate,
            "has_arm_minor": hasattr(objects, "ArmMinorCPU"),
            "btb_has_ways": minor_core.BTB_HAS_WAYS,
        }
        (folder / "gem5.json").write_text(json.dumps(about))
        return
    if not options.command:
        parser.error("name the program to run")
    try:
        machine = machine_file.load(options.machine, options.set)
    except (OSError, ValueError) as error:
        parser.error(str(error))
    for note in machine_file.notes(machine, minor_core.BTB_HAS_WAYS):
        print(f"note: {note}", file=sys.stderr)

    root = objects.Root(full_system=False, system=_system(options, machine))
    m5.instantiate()
    ending = _simulate(root.system, options, parent)
    (folder / "run.json").write_text(json.dumps(ending))
    print(f"{ending['cause']}; exit status {ending['exit_status']}")


if __name__ == "__m5_main__":
    main()
