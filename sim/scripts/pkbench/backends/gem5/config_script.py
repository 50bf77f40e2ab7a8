"""Where the config script is, and what it is told of a machine."""

import runpy
from functools import cache
from typing import Any

from pkbench.declaration import Value
from pkbench.machine import Machine
from pkbench.paths import CONFIGS

CONFIG = CONFIGS / "gem5"


@cache
def limits() -> dict[str, Any]:
    """The names that the script's limits.py defines."""
    return runpy.run_path(str(CONFIG / "limits.py"))


def keys_of(machine: Machine) -> dict[str, Value]:
    """The keys that the script reads, and any other that changes the machine, for it to refuse."""
    known = limits()["KNOWN"]
    return {k: v for k, v in machine.values.items() if k in known or machine.is_significant(k)}
