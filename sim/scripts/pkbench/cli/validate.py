"""`pkbench validate`."""

import json
from collections.abc import Collection, Sequence
from contextlib import suppress
from fnmatch import fnmatch
from pathlib import Path
from typing import Annotated

import typer

from pkbench.cli import EXIT_RUN_FAILED, selecting
from pkbench.cli.silicon import against_silicon
from pkbench.cli.styling import USUAL_STYLING, Styling
from pkbench.cli.terminal import print_table
from pkbench.errors import PkbenchError
from pkbench.machine import Machine
from pkbench.sweep.experiment import load_experiment, shipped_experiments
from pkbench.validate import reference
from pkbench_analysis.errors import Unsupported
from pkbench_analysis.output import write_file
from pkbench_analysis.render.plot import Plot, save_plot
from pkbench_analysis.render.table import save_table
from pkbench_analysis.rows.caveats import PGP, STAND_IN, STAND_IN_SUITE
from pkbench_analysis.rows.database import read_results
from pkbench_analysis.rows.result import Result
from pkbench_analysis.rows.selection import load
from pkbench_analysis.rows.wording import counted, listing
from pkbench_analysis.studies.agreement import exhibits as agreement_exhibits
from pkbench_analysis.studies.agreement.errors import Pair, kind_of, stored_keys, verdicts

_Comparison = tuple[list[Pair], list[str], list[str]]


def command(
    db: selecting.Database = selecting.DEFAULT_DATABASE,
    patterns: selecting.Patterns = None,
    build: selecting.Build = None,
    where: selecting.Where = None,
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="The folder for the tables and the scatter plot.")
    ] = Path("results/validation"),
    against: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Run the engine now, against saved gem5 measurements, not --db."
        ),
    ] = None,
    save: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Save the database's gem5 measurements, as CSV."),
    ] = None,
    silicon: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", help="Compare the Cortex-M machines with chips, from a copy of CMEmu."
        ),
    ] = None,
    all_runs: Annotated[
        bool, typer.Option("--all-runs", help="With --silicon, leave out no run for its length.")
    ] = False,
    styling: Styling = USUAL_STYLING,
) -> None:
    """Compare the built-in engine with gem5, point by point. Exits with 1 if a target is missed.

    The points are those that the database has from both backends. If the default database has none
    from gem5, they are the gem5 measurements that come with pkbench. With --silicon, the
    comparison is with real chips, and -w chooses among their benchmarks.
    """
    styling.check()
    if silicon is not None:
        if against or save or build or where or db != selecting.DEFAULT_DATABASE:
            raise PkbenchError("--silicon goes only with -w, --all-runs and --out")
        with styling.applied():
            against_silicon(silicon, patterns or (), out, all_runs=all_runs)
        return
    if all_runs:
        raise PkbenchError("--all-runs needs --silicon")
    held_out = _held_out_workloads()
    if against is None and save is None and _falls_back(db):
        against = reference.SHIPPED
        print(f"{db} has no gem5 rows, so the engine is run against {against}.")
    if against is not None:
        if where or save:
            raise PkbenchError("--where and --save need a database that has gem5 rows")
        pairs, notes, left_out = _with_file(against, patterns or ["*"], build, held_out)
    else:
        rows = load(db, selecting.selection_of(patterns, build, None, where))
        try:
            pairs, notes, left_out = agreement_exhibits.compare_rows(rows, held_out)
        except Unsupported as error:
            raise PkbenchError(f"there is nothing to compare in {db}: validate {error}") from None
        if save is not None:
            measured = [_measurement(row, db) for row in rows if row.backend == "gem5"]
            write_file(save, reference.to_csv(measured))

    with styling.applied():
        for exhibit in agreement_exhibits.exhibits(pairs, notes, left_out):
            if isinstance(exhibit, Plot):
                save_plot(exhibit, out)
            else:
                save_table(exhibit, out)
                print_table(exhibit)
                print()
    print(f"The tables and the scatter plot are in {out}.")
    groups = ([pair for pair in pairs if pair.held_out == wanted] for wanted in (False, True))
    if not all(verdict.met for group in groups for verdict in verdicts(group)):
        raise typer.Exit(EXIT_RUN_FAILED)


def _falls_back(db: Path) -> bool:
    if db != selecting.DEFAULT_DATABASE or not reference.SHIPPED.is_file():
        return False
    return not db.exists() or all(row.backend != "gem5" for row in read_results(db))


def _held_out_workloads() -> set[str]:
    names = [name for name in shipped_experiments() if fnmatch(name, "validation*-held-out")]
    parts = [part for name in names for part in load_experiment(name).parts]
    return {workload for part in parts for workload in part.workloads}


def _with_file(
    path: Path, patterns: Sequence[str], build: str | None, held_out: Collection[str]
) -> _Comparison:
    chosen = [
        each
        for each in reference.read(path)
        if any(fnmatch(each.workload.lower(), pattern.strip().lower()) for pattern in patterns)
        and (build is None or each.build.lower() == build.strip().lower())
    ]
    if not chosen:
        raise PkbenchError(f"no measurement in {path} has that workload and build")
    replays = reference.replay(chosen)
    pairs = []
    for replay in replays:
        gem5 = replay.measurement
        if replay.counters is not None:
            keys = stored_keys(replay.machine.significant)
            machine = agreement_exhibits.machine_text(keys)
            point = (gem5.workload, gem5.build, gem5.region, gem5.seed, machine)
            is_held_out = gem5.workload in held_out
            pairs.append(Pair(*point, replay.counters, gem5, is_held_out, kind_of(keys)))

    left_out = []
    if stale := [replay for replay in replays if replay.counters is None]:
        names = listing(sorted({replay.measurement.workload for replay in stale}), 3)
        left_out.append(
            f"leaves out {counted(len(stale), 'point')} of {names}, whose binary or inputs are not "
            f"those measured (then {stale[0].measurement.compiler}; now {stale[0].built.compiler})"
        )
    if not pairs:
        raise PkbenchError(f"there is nothing to compare with {path}: validate {left_out[0]}")
    notes = [f"gem5 {version}." for version in sorted({each.backend_version for each in chosen})]
    workloads = [each.built.workload for each in replays]
    stand_ins = {each.family for each in workloads if each.suite == STAND_IN_SUITE}
    notes += [STAND_IN] * bool(stand_ins) + [PGP] * ("pgp" in stand_ins)
    return pairs, notes, left_out


def _measurement(row: Result, db: Path) -> reference.Measurement:
    seconds = None
    with suppress(OSError):
        ending = json.loads((db.parent / (row.artifacts or "") / "run.json").read_text())
        seconds = round(ending["cpu_seconds"], 1)
    digest = reference.inputs_digest(json.loads(row.argv), json.loads(row.inputs), row.stdin_sha256)
    values = row._asdict() | {
        "inputs_digest": digest,
        "machine": reference.settings_of(Machine.model_validate_json(row.machine_json)),
        "cpu_seconds": seconds,
    }
    fields = reference.Measurement.model_fields
    return reference.Measurement.model_validate({key: values[key] for key in fields})
