"""A short use of every dependency. `make test-lowest` runs it with the lowest allowed versions."""

import re
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.version import Version
from support.command import pkbench

from pkbench import cli

ROOT = Path(__file__).parents[2]


def test_the_lowest_lock_has_every_dependency_at_its_floor():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    lock = (ROOT / "requirements" / "lowest.txt").read_text()
    locked = dict(re.findall(r"^(\S+)==(\S+)", lock, re.MULTILINE))
    wanted = [*project["dependencies"], *project["optional-dependencies"]["cluster"]]
    for requirement in map(Requirement, wanted):
        (floor,) = (each.version for each in requirement.specifier if each.operator == ">=")
        found = Version(locked.get(requirement.name, "0"))
        assert found == Version(floor), f"{requirement}: run requirements/lock.sh"


@pytest.mark.parametrize("command", sorted(cli.COMMANDS.keys() - {"cc"}))
def test_each_command_gives_its_help(command, capsys):
    with pytest.raises(SystemExit) as stop:
        cli.main([command, "--help"])
    assert not stop.value.code and f"pkbench {command}" in capsys.readouterr().out


def test_a_sweep_is_checked_drawn_and_exported(tmp_path):
    db = ("--db", tmp_path / "a.db")
    # Each of these is checked on the host with a different library.
    workloads = "rsae.1024,ec-verify.b163,ml-kem-512.decaps,ml-dsa-44.verify"
    workloads += ",slh-dsa-sha2-128f.verify"
    for arguments in (
        ("sweep", "-w", workloads, "--l1", "1KB,2KB", "--latency", "24"),
        ("figures", "--report"),
        ("compare", "--baseline", "l1=1KB", "--out", tmp_path / "compare"),
        ("export", "--out", tmp_path / "rows.parquet"),
    ):
        finished = pkbench(*arguments, *db)
        assert finished.status == 0, finished.err
    for name in ("figures/fig5-misses.pdf", "figures/fig5-misses.svg", "report.html"):
        assert (tmp_path / name).stat().st_size > 10_000
    assert (tmp_path / "rows.parquet").read_bytes().startswith(b"PAR1")
