"""Installing as a user does. These compile the engine and download every dependency."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from support.command import measured, pkbench

CHECKOUT = Path(__file__).parents[2]
SWEEP = ("sweep", "-w", "ec-dh.b163", "-w", "sha", "--l1", "1KB")

pytestmark = pytest.mark.skipif(
    not os.environ.get("PKBENCH_TEST_INSTALL"), reason="slow: `make test-install` runs it"
)


def run(*command, cwd):
    env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    subprocess.run(command, cwd=cwd, env=env, check=True)


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_an_installed_copy_sweeps_from_an_empty_folder(tmp_path, route):
    scripts, empty = tmp_path / "venv" / "bin", tmp_path / "an empty folder"
    empty.mkdir()
    run(sys.executable, "-m", "venv", scripts.parent, cwd=tmp_path)
    source = f"git+{CHECKOUT.as_uri()}"
    if route == "wheel":
        build_dir = f"--config-settings=build-dir={tmp_path / 'build'}"
        run(scripts / "pip", "wheel", "--no-deps", build_dir, CHECKOUT, cwd=tmp_path)
        (source,) = tmp_path.glob("pkbench-*.whl")
    run(scripts / "pip", "install", source, cwd=tmp_path)
    for arguments in (["doctor"], SWEEP, ["figures"], ["report"]):
        run(scripts / "pkbench", *arguments, cwd=empty)
    assert pkbench(*SWEEP, "--db", tmp_path / "checkout.db").status == 0
    assert measured(empty / "results" / "pkbench.db") == measured(tmp_path / "checkout.db")
    assert (empty / "results" / "report.html").exists()
