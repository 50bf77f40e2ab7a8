"""A stand-in for the gem5 binary, which writes made-up statistics and can misbehave on request.

It runs no guest. Its misses are 2**20 / size for the I-cache and a quarter of that for the
D-cache, each costing 10 cycles. `FAKE_GEM5` names a fault, and `FAKE_GEM5_LOG` a file that gets one
line a run.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

INSTRUCTIONS = 50_000
SYSTEM_CALLS = 12
IDEAL_CYCLES = 80_000
CYCLE_TICKS = 100


def install(folder: Path, name: str = "gem5.opt") -> Path:
    path = folder / name
    path.write_text(f'#!/bin/sh\nexec "{sys.executable}" -S "{__file__}" "$@"\n')
    path.chmod(0o755)
    return path


def block(start: int, cycles: int, icache_misses: int, dcache_misses: int, changes=None) -> str:
    """One dump as gem5 prints it. A change to None leaves that counter out."""
    micro_ops = "system.cpu.commitStats0.committedInstType::"
    values = {
        "simTicks": cycles * CYCLE_TICKS,
        "finalTick": start + cycles * CYCLE_TICKS,
        "system.cpu.cpi": "nan",
        "system.cpu.commitStats0.numInsts": INSTRUCTIONS,
        micro_ops + "IntMult": "1000 1.9% 1.9%",
        micro_ops + "MemRead": "9000 17.3% 19.2%",
        micro_ops + "MemWrite": "4000 7.7% 26.9%",
        micro_ops + "total": 52_000,
        "system.cpu.branchPred.committed_0::total": 5000,
        "system.cpu.workload.numSyscalls": SYSTEM_CALLS,
        "system.dcache.writebacks::total": 7,
        "system.dcache.replacements": 9,
        "system.memory.numWrites::total": 7,
    }
    for cache, misses in (("icache", icache_misses), ("dcache", dcache_misses)):
        values[f"system.{cache}.demandAccesses::total"] = 60_000
        values[f"system.{cache}.demandHits::total"] = 60_000 - misses
        values[f"system.{cache}.demandMshrMisses::total"] = misses or None
    lines = [
        f"{name:<55} {value:>12}   # What it counts (Count)"
        for name, value in (values | (changes or {})).items()
        if value is not None
    ]
    begin = "---------- Begin Simulation Statistics ----------"
    end = "---------- End Simulation Statistics   ----------"
    return "\n".join(["", begin, *lines, "", end, ""])


def _misbehave(fault: str, stdout: Path) -> None:
    if fault == "hang":
        child = subprocess.Popen(["sleep", "600"])
        Path(os.environ["FAKE_GEM5_PIDS"]).write_text(f"{os.getpid()} {child.pid}")
        child.wait()
    if fault == "fatal":
        sys.exit(
            "warn: ignored\nsrc/sim/syscall_desc.hh:209: fatal: Syscall 398 out of range\nUsage"
        )
    if fault == "killed":
        os.kill(os.getpid(), 9)
    if fault == "flood":
        stdout.write_bytes(bytes(1 << 16))
        time.sleep(600)


def main() -> None:
    arguments = sys.argv[1:]
    options = dict(word[2:].partition("=")[::2] for word in arguments if word.startswith("--"))
    folder = Path(options["outdir"])
    fault = os.environ.get("FAKE_GEM5", "")
    if "describe" in options:
        version = os.environ.get("FAKE_GEM5_VERSION", "24.0.0.1")
        about = {"version": version, "compiled": "today", "has_arm_minor": fault != "x86"}
        about |= {"btb_ways_work": version >= "26", "strides_by_line": version >= "24.1"}
        (folder / "gem5.json").write_text(json.dumps(about | {"counts_svc": version < "25"}))
        return
    ideal = "ideal-memory" in options
    if log := os.environ.get("FAKE_GEM5_LOG"):
        with Path(log).open("a") as file:
            print("ideal" if ideal else "actual", file=file)
    _misbehave(fault, folder / options["stdout"])

    machine = json.loads(Path(options["keys"]).read_text())
    misses = ((1 << 20) // machine["l1.icache_bytes"], (1 << 18) // machine["l1.dcache_bytes"])
    cycles = IDEAL_CYCLES + (0 if ideal else 10 * sum(misses))
    start = 5000 if "region" in options else 0
    ticks = [start, start + cycles * CYCLE_TICKS]
    stats = block(start, cycles, *misses, json.loads(os.environ.get("FAKE_GEM5_STATS", "{}")))
    if "region" in options:
        stats += block(start, cycles + 999, 1, 1)
    ending = {
        "cause": "a thread reached the max instruction count" if fault == "endless" else "exit",
        "exit_status": None if fault in ("endless", "stopped") else 0,
        "measured_ticks": ticks[:1] if fault == "no-stop" else ticks,
        "cycle_ticks": CYCLE_TICKS,
        "cpu_seconds": 1.25,
    }
    if fault != "no-stats":
        (folder / "stats.txt").write_text({"empty": "", "cut": stats[:900]}.get(fault, stats))
    (folder / "run.json").write_text(json.dumps(ending))
    (folder / "config.ini").write_text(f"[system.icache]\nsize={machine['l1.icache_bytes']}\n")
    (folder / options["stdout"]).write_bytes(Path(options["stdin"]).read_bytes())
    (folder / options["stderr"]).write_text(" ".join(arguments[arguments.index("--") + 1 :]))
    for given in list(Path().glob("*.in")):
        given.with_suffix(".out").write_bytes(given.read_bytes().upper())


if __name__ == "__main__":
    main()
