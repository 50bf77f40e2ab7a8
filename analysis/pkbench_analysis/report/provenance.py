"""Where the report's rows came from."""

import json
from collections import Counter
from collections.abc import Sequence
from operator import attrgetter
from pathlib import Path

from pkbench_analysis.render.table import Column, Table
from pkbench_analysis.rows.database import read_open_failures, read_sweeps
from pkbench_analysis.rows.result import Result, Value, machine_values
from pkbench_analysis.rows.slices import value_order
from pkbench_analysis.rows.wording import build_text, listing, value_text


def provenance(rows: Sequence[Result], database: Path) -> list[Table]:
    backends = Counter((row.backend, row.backend_version) for row in rows)
    of_program = attrgetter("workload", "build", "variant", "seed", "elf_sha256", "inputs", "argv")
    runs = [(build_text(r.build, r.variant), r) for r in {of_program(r): r for r in rows}.values()]
    builds = {(build, r.suite, r.compiler, r.cflags, r.libraries) for build, r in runs}
    programs = {(r.workload, build, r.seed, r.argv, r.elf_sha256, r.inputs) for build, r in runs}
    sweeps = {row.sweep_id for row in rows}
    tables = [
        _table(
            "Failed runs in the database, which have no result",
            ("Workload", "Build", "Region", "Seed", "Backend", "Reason"),
            read_open_failures(database),
        ),
        _table(
            "Sweeps",
            ("No.", "Started", "Experiment", "pkbench", "Command"),
            [sweep for sweep in read_sweeps(database) if sweep[0] in sweeps],
        ),
        _table(
            "Backends",
            ("Backend", "Version", "Results"),
            [(*backend, count) for backend, count in sorted(backends.items())],
        ),
        _table(
            "Builds",
            ("Build", "Suite", "Compiler", "Flags", "Libraries"),
            [(*build, _pairs(libraries)) for *build, libraries in sorted(builds)],
        ),
        _table(
            "Machines",
            ("Key", "Values"),
            [(key, _values(key, values)) for key, values in machine_values(rows).items()],
        ),
        _table(
            "Programs and inputs",
            ("Workload", "Build", "Seed", "Arguments", "ELF SHA-256", "Input SHA-256"),
            [
                (name, build, seed, " ".join(json.loads(argv)[1:]), elf, _pairs(inputs))
                for name, build, seed, argv, elf, inputs in sorted(programs)
            ],
        ),
    ]
    return [table for table in tables if table.rows]


def _table(title: str, headings: Sequence[str], rows: Sequence[Sequence[Value]]) -> Table:
    name = title.split()[0].lower()
    return Table(name, title, [Column(heading, heading) for heading in headings], rows)


def _pairs(json_object: str) -> str:
    return ", ".join(f"{name} {value}" for name, value in json.loads(json_object).items())


def _values(key: str, values: set[Value]) -> str:
    return listing([value_text(key, value) for value in sorted(values, key=value_order)], 40)
