"""A family of cores is one module: one that pkbench has never seen needs no edit elsewhere."""

import json
import subprocess
import sys

import pytest

from pkbench import elf, targets
from pkbench.errors import PkbenchError
from pkbench_analysis.rows import parts
from pkbench_analysis.rows.result import machine_value

NEW_TARGET = """
from pkbench.declaration import About, Choice, Key
from pkbench.targets.target import Core, Option, Target, Toolchain

class Toy(Target):
    name = title = processor = "toy"
    cores = {"toy1": Core(("-march=toy",), "-march=toy")}
    parts = ("memory",)
    options = (Option(("l1", "l2"), added_by=("l1.icache_bytes",)),)
    keys = (Key("core.extensions", Choice(("none", "bits")), About("", ""), True, "none"),)
    default_grid = {"memory.latency": (1, 24)}
    toolchain = Toolchain("toy-cc", "toy-", "toylibc", "toy.h", "TOY", "toy-tools", "toy-c++")
    build_flags, build_macros, elf_machine = "-march=.*", "__toy", "EM_RISCV"

    def core_name(self, values):
        return f"toy1+{values['core.extensions']}".removesuffix("+none")

    def flags(self, core, given=()):
        return (f"-march={core}",)

    def faults(self, program):
        yield from ()

    def advice(self, core):
        return "build it with toy-cc"

TARGET = Toy()
"""
USE = """
import json, sys
from pkbench import targets
targets.__path__.append(sys.argv[1])
from pkbench import build, catalog, elf
from pkbench.build import arguments, profiles
from pkbench.errors import PkbenchError
from pkbench.machine import load_machine
from pkbench.sweep.plan import default_axes

def toy(settings={}):
    return load_machine(None, {"core.model": "toy1", **settings})

def refusal(function, *arguments):
    try:
        function(*arguments)
    except PkbenchError as error:
        return str(error)

workload = catalog.select(["rsae.1024"])[0].for_core(toy({"core.extensions": "bits"}).core_name)
cached = toy({"l1.icache_bytes": "32KB", "l2.bytes": "64KB"})
print(json.dumps({
    "usual id": load_machine().id,
    "stored": json.loads(toy().to_json()),
    "caches": [list(toy().caches), list(cached.caches)],
    "grid": default_axes(toy(), {}),
    "flags": profiles.flags_for(workload, "O2"),
    "cc": arguments.core_asked(["-march=toy"], None),
    "refused": [
        refusal(toy, {"l2.bytes": "64KB"}),
        refusal(toy, {"flash.wait_states": 1}),
        refusal(load_machine, None, {"core.extensions": "bits"}),
        refusal(profiles.flags_for, workload, "thumb"),
        refusal(build.prepare, [workload]),
        refusal(elf.load, b"text", "toy1"),
    ],
}))
"""


def test_a_new_target_is_found_and_followed(tmp_path):
    (tmp_path / "toy.py").write_text(NEW_TARGET)
    found = json.loads(subprocess.check_output([sys.executable, "-c", USE, tmp_path]))
    assert found["usual id"] == "0d93f8b1098a813a"
    assert found["stored"].keys() == {"name", "core", "memory"}
    assert found["stored"]["core"] == {"model": "toy1"}
    assert found["caches"] == [[], ["icache", "dcache", "l2"]]
    assert found["grid"] == {"memory.latency": [1, 24]}
    assert (found["flags"], found["cc"]) == (["-march=toy1+bits", "-O2"], "toy1")
    causes = (
        "applies only with l1.icache_bytes",
        "does not apply to the toy1",
        "--machine toy1",
        "has no thumb build",
        "apt-get install toy-tools",
        "build it with toy-cc",
    )
    for cause, message in zip(causes, found["refused"], strict=True):
        assert cause in message


def test_an_unknown_core_is_refused():
    with pytest.raises(PkbenchError, match="unknown core 'cortex-m7'"):
        elf.load(b"", "cortex-m7")


def test_a_stored_machine_with_an_unknown_core_has_only_the_parts_that_it_names():
    machine = {"core.model": "later", "mem_latency": 3}
    assert machine_value(machine, "flash.wait_states") is None
    assert machine_value(machine, "memory.bus_bytes") == 4
    assert parts.reference_of(machine) is None


def test_the_targets_load_without_pydantic():
    """`pkbench cc` loads them once for each source file."""
    code = "import sys, pkbench.cli.cc, pkbench.targets as t; t.every(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {type(each).__module__ for each in targets.every()} <= set(loaded)
    assert not {"pydantic", "elftools"} & set(loaded)
