"""A file of gem5 measurements, to which the engine can be held where there is no gem5."""

import csv
import hashlib
import io
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from pkbench import build, catalog, checks, userfile
from pkbench.backends import load_backend
from pkbench.errors import PkbenchError
from pkbench.job import Job, Region
from pkbench.machine import Machine, grid, load_machine, machine_keys
from pkbench.machine.counters import Counters
from pkbench.paths import DATA
from pkbench.program import Built

SHIPPED = DATA / "results" / "reference" / "gem5.csv"

_Count = Annotated[int, Field(ge=0)]
_Digest = Annotated[str, StringConstraints(to_lower=True, pattern=r"^[0-9a-fA-F]{16,64}$")]


class Measurement(BaseModel):
    """One line of the file. `machine` holds the settings that differ from xscale.toml."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    elf_sha256: _Digest
    inputs_digest: _Digest
    workload: str
    build: str
    seed: _Count
    region: Region
    machine: str
    machine_id: _Digest
    instructions: Annotated[int, Field(gt=0)]
    cycles: Annotated[int, Field(gt=0)]
    icache_misses: _Count
    dcache_misses: _Count
    writebacks: _Count
    stall_icache: _Count
    stall_dcache: _Count
    cpu_seconds: float | None = None
    backend_version: str
    compiler: str

    @property
    def stall_tlb(self) -> None:
        return None


@dataclass(frozen=True)
class Replay:
    """A measurement beside today's program. `counters` is None if that is another program."""

    measurement: Measurement
    machine: Machine
    built: Built
    counters: Counters | None


def inputs_digest(argv: Sequence[str], files: Mapping[str, str], stdin: str | None) -> str:
    """Of the arguments, and of the SHA-256 of each file and of standard input."""
    text = json.dumps([list(argv), dict(files), stdin], sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def settings_of(machine: Machine) -> str:
    usual = load_machine()
    changed = [key for key in machine_keys() if machine.value(key) != usual.value(key)]
    changed = [key for key in changed if machine.is_significant(key)]
    return " ".join(f"{key}={grid.spell(key, machine.value(key))}" for key in changed)


def to_csv(measurements: Iterable[Measurement]) -> bytes:
    text = io.StringIO()
    writer = csv.DictWriter(text, list(Measurement.model_fields), lineterminator="\n")
    writer.writeheader()
    writer.writerows(measurement.model_dump() for measurement in measurements)
    return text.getvalue().encode()


def read(path: Path) -> list[Measurement]:
    text = userfile.read_text(path)
    # A spreadsheet may save it again with its own separator.
    separator = max(",;\t", key=text.lstrip().partition("\n")[0].count)
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    header: list[str] = []
    measurements = []
    try:
        for line in reader:
            cells = [cell.strip() for cell in line]
            if not any(cells):
                continue
            if not header:
                header = [userfile.fold(cell) for cell in cells]
                if "elf_sha256" not in header:
                    raise PkbenchError("expected the header that `pkbench validate --save` writes")
            elif len(cells) != len(header):
                raise PkbenchError(f"it has {len(cells)} values for {len(header)} columns")
            else:
                known = Measurement.model_fields
                pairs = zip(header, cells, strict=True)
                named = {key: cell for key, cell in pairs if cell and key in known}
                measurements.append(userfile.validate({"machine": ""} | named, Measurement))
    except (PkbenchError, csv.Error) as error:
        raise PkbenchError(f"{path}, line {reader.line_num}: {error}") from error
    if not measurements:
        raise PkbenchError(f"{path} holds no measurements")
    return measurements


def replay(measurements: Sequence[Measurement]) -> list[Replay]:
    """Builds each program as it is today and, if it is the one measured, runs it on the engine."""
    groups: dict[tuple[str, str, int, Region], list[Measurement]] = {}
    for each in measurements:
        groups.setdefault((each.workload, each.build, each.seed, each.region), []).append(each)
    replays = []
    for (name, profile, seed, region), group in groups.items():
        workload = catalog.select([name])[0]
        build.prepare([workload], [profile])
        built = build.build(workload, profile, seed)
        machines = tuple(map(_machine, group))
        outcome = load_backend("fast").run(Job(built.program, machines, region))
        checks.check(workload, built.program, outcome.output)
        replays += [
            Replay(each, machine, built, counters if _is_of(each, built) else None)
            for each, machine, counters in zip(group, machines, outcome.counters, strict=True)
        ]
    return replays


def _machine(measurement: Measurement) -> Machine:
    machine = load_machine(None, grid.read_settings(measurement.machine.split()))
    if machine.id != measurement.machine_id:
        raise PkbenchError(
            f"{measurement.workload} was measured on machine {measurement.machine_id}, but its "
            f"settings now give {machine.id}: xscale.toml has changed, so measure it again"
        )
    return machine


def _is_of(measurement: Measurement, built: Built) -> bool:
    program = built.program
    files = {name: hashlib.sha256(data).hexdigest() for name, data in program.files.items()}
    stdin = hashlib.sha256(program.stdin).hexdigest() if program.stdin else None
    today = (program.elf_sha256, inputs_digest(program.argv, files, stdin))
    return today == (measurement.elf_sha256, measurement.inputs_digest)
