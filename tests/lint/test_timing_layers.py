"""Cores and memory parts meet only at the ports, and all else knows no core by name."""

import re
from pathlib import Path

ENGINE = Path(__file__).resolve().parents[2] / "sim" / "engine"


def included_by(*folders):
    paths = [path for folder in folders for path in (ENGINE / folder).rglob("*.[ch]pp")]
    return {name for path in paths for name in re.findall(r'#include "(.+)"', path.read_text())}


def test_cores_and_memory_know_nothing_of_each_other():
    for folder, other in (("core", "memory/"), ("memory", "core/")):
        assert "trace/ports.hpp" in included_by(folder)
        assert [name for name in included_by(folder) if name.startswith(other)] == []


def test_nothing_that_times_or_profiles_includes_a_cores_folder():
    names = included_by("machine", "fast", "observers/profiler", "bindings")
    names |= set(re.findall(r'#include "(.+)"', (ENGINE / "observers/timer.hpp").read_text()))
    assert "core/core.hpp" in names
    assert [name for name in names if re.match(r"core/\w+/", name)] == []
