"""The set-up script, on a PATH where apt, pip and the compilers are stand-ins that only log."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "sim" / "scripts" / "setup.sh"
REAL_TOOLS = "sh env grep find sort sed xargs tr rm mkdir cp sha256sum echo"

PYTHON = """
case "$*" in
*version_info\\ \\<*) exit $TOO_OLD ;;
*get_path*) echo "$FAKE" ;;
*realpath*) echo "$0" ;;
"-m venv"*) mkdir -p .venv/bin; cp "$0" .venv/bin/python; echo "#!$4/bin/python" >.venv/bin/pip ;;
*--require-hashes*) echo "pip $*" >>"$FAKE/log" ;;
*build.assembler*) [ ! -f "$FAKE/offline" ] && mkdir -p "$3" ;;
*--editable*) cp "$0" .venv/bin/pkbench ;;
esac
"""


class Host:
    def __init__(self, folder):
        self.tools, self.checkout = folder / "bin", folder / "my checkout"
        self.tools.mkdir()
        (self.checkout / "sim" / "engine").mkdir(parents=True)
        (self.checkout / "requirements").mkdir()
        for name in ("pyproject.toml", "sim/engine/cache.cpp"):
            (self.checkout / name).touch()
        for name in REAL_TOOLS.split():
            (self.tools / name).symlink_to(shutil.which(name))
        (self.tools / "Python.h").touch()
        self.add("python3", PYTHON.replace("$TOO_OLD", "0"))
        self.add("c++", "")
        self.add("arm-none-eabi-gcc", 'echo "$0"')
        self.add("apt-get", 'echo "apt-get $*" >>"$FAKE/log"')
        self.add("id", "echo 1000")
        self.add("uname", "echo x86_64")

    def add(self, name, body):
        (self.tools / name).write_text(f"#!/bin/sh\n{body}\n")
        (self.tools / name).chmod(0o755)

    def setup(self, *extras, **env):
        """The finished script, and the lines that the stand-ins logged."""
        (self.tools / "log").write_text("")
        env |= {"PATH": str(self.tools), "FAKE": str(self.tools)}
        done = subprocess.run(
            ["sh", SCRIPT, *extras], cwd=self.checkout, env=env, capture_output=True, text=True
        )
        return done, (self.tools / "log").read_text().splitlines()


@pytest.fixture
def host(tmp_path):
    return Host(tmp_path)


def test_the_assembler_is_optional_and_the_engine_is_rebuilt_once_it_comes(host):
    (host.tools / "offline").touch()
    done, log = host.setup()
    assert (done.returncode, [line.split()[0] for line in log]) == (0, ["pip"])
    done, log = host.setup()
    assert (done.returncode, log) == (0, [])

    (host.tools / "offline").unlink()
    assert [line.split()[0] for line in host.setup()[1]] == ["pip"]
    assert (host.checkout / ".venv" / "include" / "xbyak").is_dir()
    assert host.setup()[1] == []


def test_only_a_changed_engine_or_a_new_extra_installs_again(host):
    def installs(*extras):
        done, log = host.setup(*extras)
        assert done.returncode == 0, done.stderr
        return re.findall(r"requirements/(\w+)\.txt", "".join(log))

    assert (installs(), installs()) == (["base"], [])
    (host.checkout / "sim" / "engine" / "cache.cpp").write_text("// changed\n")
    assert (installs(), installs()) == (["base"], [])
    assert installs("lint") == ["base", "lint"]
    assert installs("cluster") == ["base", "cluster", "lint"]
    assert (installs(), installs("lint")) == ([], [])
    host.checkout = host.checkout.rename(host.checkout.with_name("moved"))
    assert "Making .venv" in host.setup()[0].stdout


@pytest.mark.parametrize(("user", "env"), [(1000, {}), (0, {"PKBENCH_NO_APT": "1"})])
def test_where_apt_may_not_run_it_stops_with_the_command(host, user, env):
    host.add("id", f"echo {user}")
    (host.tools / "arm-none-eabi-gcc").unlink()
    done, log = host.setup(**env)
    assert (done.returncode, log) == (2, [])
    packages = "gcc-arm-none-eabi libnewlib-arm-none-eabi"
    assert f"sudo apt-get install --no-install-recommends {packages}\n" in done.stderr


def test_root_installs_what_is_missing_and_goes_on(host):
    host.add("id", "echo 0")
    (host.tools / "c++").rename(host.tools / "packaged")
    host.add("apt-get", 'echo "apt-get $*" >>"$FAKE/log"; cp "$FAKE/packaged" "$FAKE/c++"')
    done, (update, install, pip) = host.setup()
    assert done.returncode == 0
    assert "update" in update and "recommends g++ -" in install and pip.startswith("pip")


def test_a_perl_without_its_modules_counts_as_missing(host):
    for name in ("cargo", "cc", "m4"):
        host.add(name, "")
    host.add("perl", "exit 2")
    assert "--no-install-recommends perl\n" in host.setup("libraries")[0].stderr
    host.add("perl", "")
    assert host.setup("libraries")[0].returncode == 0


def test_the_cxx_library_is_asked_for_only_where_it_is_needed(host):
    host.add("arm-none-eabi-gcc", 'case $1 in *c++*) echo libstdc++.a ;; *) echo "$0" ;; esac')
    assert "recommends libstdc++-arm-none-eabi-newlib\n" in host.setup("c++")[0].stderr
    assert host.setup()[0].returncode == 0


def test_a_python_that_is_too_old_gets_a_newer_one(host):
    host.add("python3", PYTHON.replace("$TOO_OLD", "1"))
    assert "python3.11 python3.11-venv python3.11-dev" in host.setup()[0].stderr
    host.add("python3.11", PYTHON.replace("$TOO_OLD", "0"))
    assert host.setup()[0].returncode == 0


def test_a_study_can_ask_for_any_command_or_file_by_its_package(host):
    needs = ("yosys=yosys", f"{host.tools}/picolibc.specs=picolibc")
    assert "--no-install-recommends yosys picolibc\n" in host.setup(*needs)[0].stderr
    host.add("yosys", "")
    (host.tools / "picolibc.specs").touch()
    assert host.setup(*needs)[0].returncode == 0
