"""The public names are those of docs/api.md, and every argument's type is checked."""

import inspect
import re
from dataclasses import fields, is_dataclass
from pathlib import Path

import numpy
import pandas
import pytest
from support.command import pkbench

from pkbench import api
from pkbench.api.options import LimitOptions, SweepOptions
from pkbench.api.reading import limits_of
from pkbench.api.sweeping import planned
from pkbench.job import Limits

PAGE = (Path(__file__).resolve().parents[2] / "docs" / "api.md").read_text()
PUBLIC = {name: getattr(api, name) for name in api.__all__}
FUNCTIONS = [name for name, each in PUBLIC.items() if inspect.isfunction(each)]


def test_the_page_names_what_is_public_and_no_more():
    functions = re.findall(r"^\| `(?:with )?(\w+)\(", PAGE.split("\n## ")[0], re.MULTILINE)
    classes = re.findall(r"`api\.([A-Z]\w+)`", PAGE)
    assert {*functions, *classes} == set(dir(api))


@pytest.mark.parametrize("name", [name for name, each in PUBLIC.items() if is_dataclass(each)])
def test_the_page_has_every_member_of_a_result(name):
    members = {*dir(PUBLIC[name]), *(field.name for field in fields(PUBLIC[name]))}
    assert [m for m in members if m[0] != "_" and not re.search(rf"`{m}[`(]", PAGE)] == []


@pytest.mark.parametrize("name", FUNCTIONS)
def test_every_argument_refuses_a_value_of_the_wrong_type(name):
    parameters = inspect.signature(PUBLIC[name]).parameters
    needed = [key for key, each in parameters.items() if each.default is each.empty]
    valid = {"name": "fig5", "rows": pandas.DataFrame(), "baseline": "l1=1KB"}
    valid |= {"file": "a.zip", "out": "again"}
    for key in parameters:
        with pytest.raises(api.PkbenchError, match=f"^{key} cannot be b'1'; it must be"):
            PUBLIC[name](**{k: valid[k] for k in needed if k in valid} | {key: b"1"})


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"seed": True}, "seed cannot be True; it must be a whole number or text or a list"),
        ({"set": {"l1.ways": [1, None]}}, "set cannot be"),
        ({"set": {"l1.ways": 1, "L1.Ways": 2}}, "one key twice"),
        ({"set": {"l1.ways": []}}, "l1.ways has no value"),
        ({"l1": iter([])}, "l1 is empty"),
        ({"source": "a.c", "env": {"A=B": "C"}}, "must be NAME=VALUE"),
    ],
)
def test_a_value_is_never_taken_for_another(keywords, message):
    with pytest.raises(api.PkbenchError, match=message):
        api.sweep(**keywords)


def test_numbers_plan_what_their_text_does():
    def machines(**keywords):
        (request,) = planned(SweepOptions(workloads="sha", **keywords)).requests
        return request.machines

    typed = machines(l1=[1024, 2048], latency=range(1, 25, 23), set={"l1.ways": (2, "full")})
    assert typed == machines(l1="1KB..2KB", latency="1,24", set="l1.ways=2,full")
    assert len(typed) == 8


@pytest.mark.parametrize("key", ["flash.prefetch", "core.write_buffer"])
def test_a_switch_takes_true_and_false(key):
    asked = {"workloads": "sha", "machine": "cortex-m4"}
    (request,) = planned(SweepOptions(set={key: [True, False]}, **asked)).requests
    assert [machine.value(key) for machine in request.machines] == ["on", "off"]
    assert len(api.profile(set={key: False}, **asked | {"workloads": "rsae.1024"}).functions)


def test_arrays_and_iterators_are_lists(tmp_path):
    rows = api.sweep(
        workloads=numpy.array(["rsae.1024"]),
        l1=(size for size in numpy.array([1024, 2048])),
        latency=numpy.int64(24),
        build=None,
        db=tmp_path / "a.db",
    )
    assert list(rows.icache_bytes) == [1024, 2048] and set(rows.mem_latency) == {24}


def test_the_help_gives_the_real_default_limits():
    said = re.findall(r"--(max-\w+) .*?Default:\s+(\w+)", pkbench("run", "-h").out, re.DOTALL)
    limits = limits_of(LimitOptions(**{flag.replace("-", "_"): value for flag, value in said}))
    assert len(said) == 3 and limits == Limits()
