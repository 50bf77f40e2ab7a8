"""From gem5's statistics, and those of the ideal-memory run, to pkbench's counters."""

from pkbench.backends.gem5.simulation import Simulation
from pkbench.backends.gem5.statistics import Block
from pkbench.errors import RunError
from pkbench.machine import Machine
from pkbench.machine.counters import Counters

_INSTRUCTIONS = "system.cpu.commitStats0.numInsts"
_MICRO_OPS = "system.cpu.commitStats0.committedInstType::"


def counters(actual: Simulation, ideal: Simulation, machine: Machine) -> Counters:
    block = actual.block
    instructions = block.count(_INSTRUCTIONS)
    if not 0 < instructions <= actual.cycles:
        raise RunError(f"gem5 counted {instructions:,} instructions in {actual.cycles:,} cycles")
    if ideal.block.count(_INSTRUCTIONS) != instructions:
        raise RunError(
            f"the guest ran {instructions:,} instructions, but {ideal.block.count(_INSTRUCTIONS):,}"
            " with ideal memory; a program that depends on time has no memory stall to measure"
        )
    icache_misses = _misses(block, "system.icache")
    dcache_misses = _misses(block, "system.dcache")
    # A miss can shift what the predictor sees, so a run with next to none may be a cycle ahead.
    stall = max(0, actual.cycles - ideal.cycles) if icache_misses + dcache_misses else 0
    stall_icache = _icache_share(stall, icache_misses, dcache_misses, machine.miss_penalty_cycles)

    multiplies, loads, stores = (
        block.count(_MICRO_OPS + kind) for kind in ("IntMult", "MemRead", "MemWrite")
    )
    # Minor files branches under IntAlu, and only its predictor counts them.
    branches = block.count("system.cpu.branchPred.committed_0::total")
    return Counters(
        instructions=instructions,
        cycles=actual.cycles,
        icache_misses=icache_misses,
        dcache_misses=dcache_misses,
        writebacks=_writebacks(block),
        stall_icache=stall_icache,
        stall_dcache=stall - stall_icache,
        stall_core=actual.cycles - instructions - stall,
        mix_unit="micro-ops",
        mix_alu=block.count(_MICRO_OPS + "total") - multiplies - loads - stores - branches,
        mix_multiply=multiplies,
        mix_load=loads,
        mix_store=stores,
        mix_branch=branches,
    )


def _icache_share(stall: int, icache_misses: int, dcache_misses: int, penalty: int) -> int:
    """Shared by misses up to one penalty each. What lies beyond is write-backs, and so data's."""
    if not icache_misses:
        return 0
    return min(icache_misses * penalty, stall * icache_misses // (icache_misses + dcache_misses))


def _misses(block: Block, cache: str) -> int:
    """Lines fetched. gem5 omits this counter when it is zero, so other counters must show that."""
    name = f"{cache}.demandMshrMisses::total"
    if name not in block.values:
        accesses = block.values.get(f"{cache}.demandAccesses::total")
        all_hit = accesses and accesses == block.values.get(f"{cache}.demandHits::total")
        if all_hit or block.values.get(f"{cache}.tags.tagAccesses") == "0":
            return 0
    return block.count(name)


def _writebacks(block: Block) -> int:
    """Omitted when zero too. Memory may still see one write that began before the region did."""
    name = "system.dcache.writebacks::total"
    if name not in block.values:
        writes = block.values.get("system.memory.numWrites::total")
        if block.count("system.dcache.replacements") == 0 or writes in (None, "1"):
            return 0
    return block.count(name)
