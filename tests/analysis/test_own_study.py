"""Studies are found by their folders, and a user's own works as docs/studies.md shows it."""

import csv
import os
import re
import shlex
import subprocess
from importlib import import_module
from pathlib import Path

import pytest
from support.results import result, write_database

from pkbench import api
from pkbench_analysis.registry import MAKERS
from pkbench_analysis.studies import experiment_files, shipped_folders

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs" / "studies.md").read_text()
BLOCKS = dict(re.findall(r"```(\w+)\n(.*?)```", PAGE, re.DOTALL))
TABLE = """
from pkbench_analysis.render.table import Column, Table
from pkbench_analysis.studies.entry import Entry
def table(name, title="Mine"):
    return lambda rows: [Table(name, title, [Column("a", "A")], [(1,)])]
"""


@pytest.fixture
def study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    folder = tmp_path / "stalls"
    (folder / "experiments").mkdir(parents=True)
    (folder / "experiments" / "stalls.toml").write_text(BLOCKS["toml"])
    (folder / "study.py").write_text(BLOCKS["python"])
    (folder / "study.mk").write_text(BLOCKS["make"])
    return folder


@pytest.fixture
def db(tmp_path):
    return write_database(tmp_path / "a.db", [result()])


def make(*arguments):
    env = {name: value for name, value in os.environ.items() if not name.startswith("MAKE")}
    return subprocess.check_output(["make", "-C", ROOT, *arguments], env=env, text=True)


def test_the_documented_study_is_swept_drawn_and_reported(study, pkbench):
    for line in BLOCKS["sh"].splitlines():
        status, _, errors = pkbench(*shlex.split(line)[1:])
        assert status == 0, errors
    rows = api.results()
    drawn = csv.DictReader(Path("results/figures/fetch-stalls.csv").read_text().splitlines())
    shares = dict(zip(rows.workload, 100 * rows.stall_icache / rows.cycles, strict=True))
    assert {each["workload"]: float(each["percent"]) for each in drawn} == pytest.approx(shares)
    page = Path("results/report.html").read_text()
    assert page.index('<figure id="exhibit-fetch-stalls">') < page.index(
        '<figure id="exhibit-fig3-'
    )
    (axes,) = api.figure("fetch-stalls", rows, study="stalls").axes
    assert sorted(bar.get_width() for bar in axes.patches) == pytest.approx(sorted(shares.values()))


def test_a_study_runs_only_when_it_is_named(study, db, pkbench, monkeypatch):
    ran = study / "ran"
    (study / "parts.py").write_text(TABLE + f"open({str(ran)!r}, 'w').close()")
    (study / "study.py").write_text("from .parts import *\nFIGURES = [Entry('x', table('x'))]")
    monkeypatch.chdir(study)
    assert pkbench("sweep", ".", "-w", "rsae.1024", "--db", "b.db")[0] == 0
    assert pkbench("figures", "--db", db, "--only", "x")[0] == 2 and not ran.exists()
    assert pkbench("figures", "--db", db, "--only", "x", "--study", ".")[0] == 0 and ran.exists()
    assert pkbench("figures", "--db", db, "--only", "x")[0] == 2


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("", "must set FIGURES to a list"),
        ("def (", "SyntaxError"),
        ("FIGURES = [Entry('x', lambda rows: 1 / 0)]", "study.py, line 6: ZeroDivisionError"),
        ("FIGURES = [Entry('x', lambda rows: None)]", "gave a NoneType"),
        ("FIGURES = [Entry('fig5', table('x'))]", "two figures are named 'fig5'"),
        ("FIGURES = [Entry('x', table('../x'))]", "'../x' cannot name a figure"),
        ("FIGURES = [Entry('x', table('table5-machine'))]", "both named table5-machine"),
    ],
)
def test_a_faulty_study_gets_a_message(study, db, pkbench, code, message):
    (study / "study.py").write_text(TABLE + code)
    status, _, errors = pkbench("figures", "--db", db, "--study", study, "--only", "x,table5")
    assert status == 2 and message in errors


def test_brief_figures_end_with_where_they_are(db, pkbench):
    _, output, _ = pkbench("figures", "--db", db, "--format", "csv", "--brief")
    assert "needs" not in output and output.splitlines()[-1].startswith("Figures and tables are in")


def test_make_finds_a_study_and_passes_on_the_users_settings(study):
    assert re.search(r"make stalls +how long each program", make("help", f"STUDY={study}"))
    commands = make("-n", "stalls", f"STUDY={study}", "DB=my.db", "SWEEP_FLAGS=-j 1")
    assert re.search(r'sweep ./stalls --db "my.db" +-j 1\n', commands)
    assert f'figures --db "my.db" --study {study} --only' in commands


def test_make_reference_spares_the_users_database_and_needs_no_gem5():
    commands = make("-n", "reference", "DB=my.db")
    assert "sweep paper" in commands and "--survey results/reference/leaks" in commands
    assert "my.db" not in commands and "--backend gem5" not in commands


def test_shipped_studies_share_no_experiment_name_and_the_report_keeps_its_order():
    names = [name for folder in shipped_folders() for name in experiment_files(folder)]
    assert len(names) == len(set(names)) > 10
    order = "claims modern-amcl cortex-m cm-curves designs libraries fig3 fig6 sweeps table5 seeds"
    assert [name for name in MAKERS if name in order.split()] == order.split()


def test_every_public_name_exists():
    rows = re.findall(r"^\| `([\w.]+)` \| (`[^|]*`) \| .* \|$", PAGE, re.MULTILINE)
    assert len(rows) > 10
    for module, names in rows:
        assert set(re.findall(r"\w+", names)) <= set(
            dir(import_module(f"pkbench_analysis.{module}"))
        )
