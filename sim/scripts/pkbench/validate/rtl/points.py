"""Which programs run on which machines, as points.toml fixes it."""

import re
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import Any

from pkbench import build, catalog
from pkbench.backends.rtl import cores, support
from pkbench.catalog import InputFile, Workload
from pkbench.errors import PkbenchError
from pkbench.machine import Machine
from pkbench.userfile import suggestion

NO_CACHES, L1S, OWN_CACHES = "no caches", "L1s", "own caches"
_CALIBRATION_SUITE = "mibench-like"


@dataclass(frozen=True)
class Memory:
    """`kind` chooses the target that its points are held to."""

    kind: str
    settings: tuple[tuple[str, int], ...]

    def __str__(self) -> str:
        return " ".join(f"{key}={value}" for key, value in self.settings)


@dataclass(frozen=True)
class Trial:
    """One program on one core. It is a workload, or else the random program of the seed `turn`.

    `turn` is its place in the rotation of memories. If it is even, only the kernel is measured.
    """

    core: str
    name: str
    held_out: bool
    turn: int
    workload: Workload | None = None

    @property
    def memories(self) -> list[Memory]:
        plan = _plan()
        if cores.described(self.core).bus == "wishbone":
            latencies = plan["own_cache_latencies"]
            return [Memory(OWN_CACHES, (("memory.latency", each),)) for each in latencies]
        waits, size, latency = (
            plan[key][self.turn % len(plan[key])]
            for key in ("wait_states", "l1_bytes", "l1_latencies")
        )
        l1s = (("l1.icache_bytes", size), ("l1.dcache_bytes", size), ("memory.latency", latency))
        plain = [Memory(NO_CACHES, (("memory.wait_states", each),)) for each in (0, waits)]
        return [*plain, Memory(L1S, l1s)]


@cache
def machine_of(core: str, memory: Memory) -> Machine:
    return support.as_built(core).with_values(dict(memory.settings))


@cache
def _plan() -> dict[str, Any]:
    return tomllib.loads((Path(__file__).parent / "points.toml").read_text())


def chosen(
    machines: Sequence[str], patterns: Sequence[str], *, calibration: bool, all_runs: bool
) -> list[Trial]:
    """`calibration` leaves out all that is held out. A pattern may also be any `random.SEED`."""
    names = cores.names()
    for each in machines:
        if each not in names:
            raise PkbenchError(f"there is no RTL for {each!r}; {suggestion(each, names)}")
    trials = [
        trial
        for core in dict.fromkeys(machines or names)
        for trial in _every(core, patterns, all_runs)
        if not (calibration and trial.held_out)
    ]
    for pattern in patterns:
        if not any(_matches(trial, pattern) for trial in trials):
            hint = "" if all_runs else "; --all-runs adds the longer workloads"
            raise PkbenchError(f"no program of this comparison matches {pattern!r}{hint}")
    return [each for each in trials if any(_matches(each, p) for p in patterns or ["*"])]


def _matches(trial: Trial, pattern: str) -> bool:
    names = (trial.name, trial.workload.info.suite if trial.workload else "random")
    return any(fnmatchcase(name, pattern.strip().lower()) for name in names)


def _every(core: str, patterns: Sequence[str], all_runs: bool) -> Iterator[Trial]:
    calibration, held_out = _plan()["calibration"], _plan()["held_out"]
    for turn, each in enumerate(catalog.select(calibration["workloads"])):
        text = InputFile(
            "input.asc", make="text.small", params={"bytes": calibration["input_bytes"]}
        )
        # Its check expects the whole input. The outputs of the engine and the RTL must still agree.
        short = replace(each, files=(text,), check=None).for_core(core)
        yield Trial(core, f"{each.info.name}.short", False, turn, short)

    workloads = catalog.select(held_out["workloads"])
    if all_runs:
        rest = [each.for_core(core) for each in catalog.shipped() if each not in workloads]
        unfit = build.not_for_their_cores(rest)
        workloads += [each for each in rest if (each.info.name, core) not in unfit]
    for turn, each in enumerate(workloads):
        is_held_out = each.info.suite != _CALIBRATION_SUITE
        yield Trial(core, each.info.name, is_held_out, turn, each.for_core(core))

    seeds = [int(found[1]) for p in patterns if (found := re.fullmatch(r"random\.(\d{1,18})", p))]
    for part in (calibration, held_out):
        seeds += range(part["first_seed"], part["first_seed"] + part["seeds"])
    for seed in dict.fromkeys(seeds):
        yield Trial(core, f"random.{seed}", seed >= held_out["first_seed"], seed)
