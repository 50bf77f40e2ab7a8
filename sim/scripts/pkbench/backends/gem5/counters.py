"""From gem5's statistics, and those of the ideal-memory run, to pkbench's counters."""

from pkbench.backends.gem5 import traffic
from pkbench.backends.gem5.simulation import Simulation
from pkbench.errors import RunError
from pkbench.machine import Machine
from pkbench.machine.counters import Counters
from pkbench.machine.model import SIDES

_INSTRUCTIONS = "system.cpu.commitStats0.numInsts"
_MICRO_OPS = "system.cpu.commitStats0.committedInstType::"
_WAITED = "system.{}.demandMissLatency::total"


def counters(
    actual: Simulation, ideal: Simulation, machine: Machine, *, counts_svc: bool = True
) -> Counters:
    """Without `counts_svc`, this gem5 leaves system calls out of its instructions and its mix."""
    block = actual.block
    instructions = block.count(_INSTRUCTIONS)
    if not 0 < instructions <= actual.cycles:
        raise RunError(f"gem5 counted {instructions:,} instructions in {actual.cycles:,} cycles")
    if ideal.block.count(_INSTRUCTIONS) != instructions:
        raise RunError(
            f"the guest ran {instructions:,} instructions, but {ideal.block.count(_INSTRUCTIONS):,}"
            " with ideal memory; a program that depends on time has no memory stall to measure"
        )
    uncounted = 0 if counts_svc else block.count("system.cpu.workload.numSyscalls")
    instructions += uncounted
    stall, stall_icache = _stalls(actual, ideal, machine)

    multiplies, loads, stores = (
        block.count(_MICRO_OPS + kind) for kind in ("IntMult", "MemRead", "MemWrite")
    )
    # Minor files branches under IntAlu, and only its predictor counts them.
    branches = block.count("system.cpu.branchPred.committed_0::total")
    micro_ops = block.count(_MICRO_OPS + "total") + uncounted
    measured = Counters(
        instructions=instructions,
        cycles=actual.cycles,
        icache_misses=traffic.misses(block, "icache"),
        dcache_misses=traffic.misses(block, "dcache"),
        writebacks=traffic.writebacks(block),
        stall_icache=stall_icache,
        stall_dcache=stall - stall_icache,
        stall_core=actual.cycles - instructions - stall,
        mix_unit="micro-ops",
        mix_alu=micro_ops - multiplies - loads - stores - branches,
        mix_multiply=multiplies,
        mix_load=loads,
        mix_store=stores,
        mix_branch=branches,
    )
    return traffic.with_traffic(measured, block, machine)


def _stalls(actual: Simulation, ideal: Simulation, machine: Machine) -> tuple[int, int]:
    """The cycles that memory costs, and the I-cache's share of them."""
    block = actual.block
    # A miss can shift what the predictor sees, so a run with next to none may be a cycle ahead.
    stall = max(0, actual.cycles - ideal.cycles)
    if "l2" in machine.caches or any(machine.value(f"{s}.prefetch") != "none" for s in SIDES):
        # Misses differ in cost here, so each cache's share follows the time that it waited.
        fetch, data = (block.count_or_zero(_WAITED.format(side)) for side in SIDES)
        return (stall, stall * fetch // (fetch + data)) if fetch + data else (0, 0)
    fetch, data = (traffic.misses(block, side) for side in SIDES)
    if not fetch + data:
        return 0, 0
    # The caches share the stall by their misses, up to one penalty for each. Any more is due to
    # write-backs, so the D-cache gets it.
    return stall, min(fetch * machine.miss_penalty_cycles, stall * fetch // (fetch + data))
