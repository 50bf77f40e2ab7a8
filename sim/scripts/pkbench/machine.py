"""The simulated machine, as both backends read it."""

from typing import Literal

from pydantic import BaseModel, ConfigDict


class _Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Core(_Section):
    fetch_ahead: int
    fetch_width: Literal[1]
    issue_width: Literal[1]
    int_alus: Literal[1]
    int_multipliers: Literal[1]


class Pipeline(_Section):
    load_use_cycles: int
    multiply_cycles: int
    mispredict_cycles: int


class Predictor(_Section):
    counters: int
    btb_entries: int
    btb_ways: int


class Tlb(_Section):
    entries: int
    page_bytes: int
    miss_cycles: int


class L1(_Section):
    icache_bytes: int
    dcache_bytes: int
    ways: int | Literal["full"]
    line_bytes: int
    hit_cycles: Literal[1]
    replacement: Literal["fifo", "lru", "random"]
    random_seed: int

    def ways_of(self, size_bytes: int) -> int:
        """A cache with fewer lines than `ways` is fully associative."""
        lines = size_bytes // self.line_bytes
        return lines if self.ways == "full" else min(self.ways, lines)


class Memory(_Section):
    latency: int
    bus_bytes: int
    beat_cycles: int


class Machine(_Section):
    name: str
    core: Core
    pipeline: Pipeline
    predictor: Predictor
    tlb: Tlb
    l1: L1
    memory: Memory

    @property
    def miss_penalty_cycles(self) -> int:
        beats = self.l1.line_bytes // self.memory.bus_bytes
        return self.memory.latency + self.memory.beat_cycles * (beats - 1)
