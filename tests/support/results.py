"""Made-up results, as rows and as databases, for testing the analysis without simulating."""

import hashlib
import json
import sqlite3
from contextlib import closing
from functools import cache
from importlib.resources import files
from pathlib import Path

from pkbench.machine import load_machine
from pkbench.machine.plugin import Parameter, Plugin
from pkbench.store.records import machine_columns
from pkbench_analysis.rows.result import Result

SIZES = tuple(256 << step for step in range(8))


@cache
def _machine_columns(settings):
    values = dict(settings)
    plugins = values.pop("plugins", ())
    return machine_columns(load_machine(None, values, plugins))


def policy(name, source="", bits=2):
    """A replacement plug-in with one parameter. A row's `machine` lists it under `plugins`."""
    return Plugin(name, "replacement", source, (Parameter("bits", bits, 1, 8),))


def result(workload="dh.1024", *, l1=1024, dcache=None, latency=24, machine=None, **columns):
    """A consistent row. Any column may be given, `tags` as a dict; cycles and rates follow.

    Unless given, misses halve as a cache doubles, from 64 (I) and 16 (D) in 1000 at 1 KB.
    """
    settings = {"l1.icache_bytes": l1, "l1.dcache_bytes": dcache or l1, "memory.latency": latency}
    row = dict.fromkeys(Result._fields) | _machine_columns(
        tuple((settings | (machine or {})).items())
    )
    count = columns.get("instructions", 1_000_000)
    gem5 = columns.get("backend") == "gem5"
    row |= {
        "run_id": 0,
        "workload": workload,
        "suite": "public-key",
        "family": "classic",
        "description": "",
        "build": "O2",
        "variant": "plain",
        "cflags": "-O2",
        "region": "whole",
        "seed": 1,
        "backend": "fast",
        "backend_version": "24.0" if gem5 else "1",
        "elf_sha256": hashlib.sha256(workload.encode()).hexdigest(),
        "compiler": "gcc 12.2",
        "tags": {},
        "libraries": "{}",
        "inputs": "{}",
        "argv": "[]",
        "created_at": "2026-01-01T00:00:00Z",
        "instructions": count,
        "icache_misses": count * 64 * 1024 // 1000 // row["icache_bytes"],
        "dcache_misses": count * 16 * 1024 // 1000 // row["dcache_bytes"],
        "writebacks": 0,
        "stall_core": count // 4,
        "mix_unit": "micro-ops" if gem5 else "instructions",
        "mix_alu": count // 2,
        "mix_multiply": count // 20,
        "mix_load": count // 4,
        "mix_store": count // 10,
        "mix_branch": count // 10,
        "file_bytes": 90_000,
        "text_bytes": 60_000,
        "data_bytes": 4_000,
    }
    if not gem5:
        row |= {"loads": count // 3, "stores": count // 8, "multiplies": count // 20}
        row |= {"branches": count // 10, "mispredicts": count // 100, "tlb_misses": 10}
        row |= {"stall_tlb": 300, "stall_branch": count // 25}
    assert set(columns) <= set(row)
    row |= columns
    for side in ("icache", "dcache"):
        row[f"{side}_mpki"] = 1000 * row[f"{side}_misses"] / count
        if f"stall_{side}" not in columns:
            row[f"stall_{side}"] = row[f"{side}_misses"] * row["miss_penalty_cycles"]
    row["cycles"] = count + sum(row[key] or 0 for key in row if key.startswith("stall_"))
    return Result(**row | {"cpi": row["cycles"] / count, "tags": json.dumps(row["tags"])})


def write_database(path: Path, rows) -> Path:
    """A database of these rows. A later row of the same point supersedes an earlier one."""
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("PRAGMA synchronous = OFF")
        database.executescript((files("pkbench.store") / "schema.sql").read_text())

        @cache
        def columns_of(table):
            names = [column[1] for column in database.execute(f"PRAGMA table_info({table})")]
            return [name for name in names if name in Result._fields and name != "run_id"]

        def insert(table, row, **extra):
            values = {name: getattr(row, name) for name in columns_of(table)} | extra
            marks = ", ".join("?" * len(values))
            statement = f"INSERT OR REPLACE INTO {table} ({', '.join(values)}) VALUES ({marks})"
            return database.execute(statement, list(values.values())).lastrowid

        programs, machines = {}, {}
        for row in rows:
            digest = repr([getattr(row, name) for name in columns_of("programs")])
            if digest not in programs:
                programs[digest] = insert("programs", row, digest=digest)
            if row.machine_json not in machines:
                machines[row.machine_json] = insert("machines", row)
            links = {"program_row": programs[digest], "machine_row": machines[row.machine_json]}
            insert("latest", row, run_id=insert("runs", row, **links))
    return path
