"""What the database records about a program and a machine, and what makes two of them the same."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass

from pkbench.build.plugin_costs import declared_costs
from pkbench.job import Region
from pkbench.machine import Machine
from pkbench.program import Built
from pkbench_analysis.rows.result import PLAIN
from pkbench_analysis.rows.wording import build_text

Columns = Mapping[str, object]


@dataclass(frozen=True)
class Failure:
    """Points of one program that gave no result."""

    workload: str
    build: str
    seed: int
    region: Region
    machines: tuple[Machine, ...]
    reason: str
    elf_sha256: str | None = None
    variant: str = PLAIN

    @property
    def program(self) -> str:
        return f"{self.workload} ({build_text(self.build, self.variant)})"


@dataclass(frozen=True)
class Measures:
    """The headline figures of one stored run."""

    suite: str
    family: str
    workload: str
    build: str
    variant: str
    region: str
    seed: int
    machine_id: str
    instructions: int
    cycles: int
    cpi: float
    icache_mpki: float
    dcache_mpki: float
    memory_stall_percent: float | None


def program_columns(built: Built, check: str) -> Columns:
    """A row of `programs`. `check` is any text that changes when the output's check does."""
    info, program = built.workload, built.program
    columns = {
        "workload": info.name,
        "suite": info.suite,
        "family": info.family,
        "description": info.description,
        "security_bits": info.security_bits,
        "tags": _json(dict(info.tags)),
        "build": built.build,
        "cflags": built.cflags,
        "compiler": built.compiler,
        "libraries": _json(dict(built.libraries)),
        "seed": built.seed,
        "elf_sha256": built.elf_sha256,
        "argv": _json(program.argv),
        "inputs": _json({name: _sha256(data) for name, data in program.files.items()}),
        "stdin_sha256": _sha256(program.stdin) if program.stdin else None,
        "expect_exit": program.expect_exit,
        **asdict(built.sizes),
    }
    later = {"env": _json(dict(program.env)) if program.env else None, "replaces": info.replaces}
    # A later column enters the digest only where it is used, so that older rows are still reused.
    identity = columns | {name: value for name, value in later.items() if value is not None}
    identity |= {} if built.variant == PLAIN else {"variant": built.variant}
    columns["variant"] = built.variant
    digest = _sha256(_json([identity, check]).encode())
    return {**columns, **later, "digest": digest, "source_sha256": built.source_sha256}


def machine_columns(machine: Machine) -> Columns:
    """A row of `machines`."""
    label: Columns = {
        "machine_id": machine.id,
        "machine_name": machine.name,
        "miss_penalty_cycles": machine.miss_penalty_cycles,
        "machine_json": machine.to_json(declared_costs(machine)),
        "overridden": ",".join(machine.overridden) or None,
    }
    if not machine.has("l1"):
        no_l1 = dict.fromkeys(("icache_bytes", "dcache_bytes", "icache_ways", "dcache_ways"), 0)
        latency = machine.miss_penalty_cycles
        return {**label, **no_l1, "line_bytes": None, "replacement": None, "mem_latency": latency}
    icache, dcache = machine.caches["icache"], machine.caches["dcache"]
    return {
        **label,
        "icache_bytes": icache.bytes,
        "dcache_bytes": dcache.bytes,
        "icache_ways": icache.ways,
        "dcache_ways": dcache.ways,
        "line_bytes": icache.line_bytes if icache.line_bytes == dcache.line_bytes else None,
        "replacement": icache.replacement if icache.replacement == dcache.replacement else None,
        "mem_latency": machine.memory.latency,
    }


def _json(value: object) -> str:
    return json.dumps(value, sort_keys=True)


def _sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
