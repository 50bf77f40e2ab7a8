"""What the config script makes of a machine, asked here so that it is known before gem5 starts."""

import json
import runpy
from functools import cache
from typing import Any

from pkbench.backends.gem5 import installation
from pkbench.machine import Machine


def refusals(machine: Machine) -> list[str]:
    """A sentence for each value without which gem5 would measure some other machine."""
    if plugins := machine.plugins_in_use:
        return [f"gem5 cannot build a machine with the plug-in {each.name}" for each in plugins]
    return list(_script("limits")["refusals"](_as_read(machine)))


def notes(machine: Machine) -> list[str]:
    """A sentence for each value that this gem5 can only come near."""
    gem5 = installation.find()
    notes_on = _script("limits")["notes"]
    return list(notes_on(_as_read(machine), gem5.btb_ways_work, gem5.strides_by_line))


def _as_read(machine: Machine) -> dict[str, Any]:
    reader = _script("machine_file")
    return dict(reader["complete"](reader["flatten"](json.loads(machine.to_json()))))


@cache
def _script(name: str) -> dict[str, Any]:
    return runpy.run_path(str(installation.CONFIG / f"{name}.py"))
