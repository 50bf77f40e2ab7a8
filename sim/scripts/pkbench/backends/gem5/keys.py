"""Prints a machine's keys for the config script, when that is run by hand.

Usage: python -m pkbench.backends.gem5.keys FILE KEY=VALUE...

FILE is a machine file, a row's `machine_json` in a .json file, or empty for the default machine.
"""

import json
import sys
from pathlib import Path

from pkbench.backends.gem5.config_script import keys_of
from pkbench.errors import PkbenchError
from pkbench.machine import Machine, grid, load_machine, machine_path
from pkbench.userfile import read_text


def _machine(name: str) -> Machine:
    if not name.endswith(".json"):
        return load_machine(machine_path(name) if name else None)
    stored = json.loads(read_text(Path(name)))
    if not isinstance(stored, dict):
        raise PkbenchError(f"{name} does not hold a row's machine_json")
    return load_machine(None, {key: table for key, table in stored.items() if key != "name"})


if __name__ == "__main__":
    try:
        machine = _machine(sys.argv[1]).with_values(grid.read_settings(sys.argv[2:]))
    except (PkbenchError, json.JSONDecodeError) as error:
        sys.exit(str(error))
    print(json.dumps(keys_of(machine)))
