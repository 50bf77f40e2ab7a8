"""The rows of several cores that have the paper's caches, so that only the core differs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from pkbench_analysis.errors import Unsupported
from pkbench_analysis.rows.caveats import STAND_IN_SUITE
from pkbench_analysis.rows.declarations import MACHINE_KEYS
from pkbench_analysis.rows.last_swept import on_machines
from pkbench_analysis.rows.parts import target_of
from pkbench_analysis.rows.result import PLAIN, SIZE_KEYS, Result, Value, machine_values, sampled
from pkbench_analysis.rows.slices import RUN_KEYS, Slice, describe, one_slice
from pkbench_analysis.rows.views import equal_caches, of_programs

BASELINE = "xscale"
TITLES = {
    BASELINE: "XScale",
    "cortex-m4": "Cortex-M4",
    "ibex": "Ibex",
    "ibex-maxperf": "Ibex maxperf",
    "cv32e40p": "CV32E40P",
    "vexriscv": "VexRiscv",
}
NEEDS = "XScale and a RISC-V core behind the paper's caches: `pkbench sweep risc-v`"
_FREE_KEYS = (*SIZE_KEYS, "mem_latency", "core.model", "machine_name")
_CACHES = "Every core has the paper's two L1s of one size: 32-way, FIFO and write-back."
_NO_REFERENCE = {
    "cortex-m4": "No measured chip is a Cortex-M4 with L1s.",
    "vexriscv": "VexRiscv's RTL has other caches than these.",
}


@dataclass(frozen=True)
class Cores:
    """One build and region, on XScale and at least one RISC-V core."""

    source: Slice

    @cached_property
    def rows(self) -> Mapping[str, list[Result]]:
        """Each core's rows, in the order of TITLES."""
        every = {core: [r for r in self.source.rows if _core(r) == core] for core in TITLES}
        return {core: own for core, own in every.items() if own}

    @property
    def risc_v(self) -> list[str]:
        return [core for core, own in self.rows.items() if _is_risc_v(own[0])]

    @property
    def notes(self) -> tuple[str, ...]:
        compilers = sorted({row.compiler for row in self.source.rows})
        # The slice's own first note would name one machine for all.
        shared = {key: self.source.fixed[key] for key in RUN_KEYS}
        return (
            _CACHES,
            describe(shared, self.rows[BASELINE]),
            *self.source.notes[1:],
            *(note for core, note in _NO_REFERENCE.items() if core in self.rows),
            f"Built with {'; or '.join(compilers)}.",
        )


def cores_of(rows: Sequence[Result], build: str, region: str) -> Cores:
    """Raises Unsupported unless both instruction sets were swept in this build and region."""

    def is_wanted(row: Result) -> bool:
        is_shipped = row.suite in ("public-key", STAND_IN_SUITE) and not row.replaces
        return is_shipped and (row.build, row.region, row.variant) == (build, region, PLAIN)

    def has_both(found: Slice) -> bool:
        return BASELINE in Cores(found).rows and bool(Cores(found).risc_v)

    # Most databases have no RISC-V row, and need not be read.
    if not any(map(_is_risc_v, sampled(rows))):
        raise Unsupported(f"needs {NEEDS}")
    rows = on_machines(equal_caches(of_programs(rows, is_wanted)), _is_the_papers)
    return Cores(one_slice(rows, machine_values(rows).keys(), usable=has_both, needs=NEEDS))


def _core(row: Result) -> Value:
    return row.value("core.model")


def _is_risc_v(row: Result) -> bool:
    return target_of(row.machine).name == "risc-v"


def _is_the_papers(machine: Mapping[str, Value]) -> bool:
    """It has L1s, and but for its core and what the paper sweeps it is the shipped XScale."""
    return (
        machine.get("core.model", BASELINE) in TITLES
        and "l1.ways" in machine
        and all(
            key in _FREE_KEYS or (key in MACHINE_KEYS and value == MACHINE_KEYS[key].usual)
            for key, value in machine.items()
        )
    )
