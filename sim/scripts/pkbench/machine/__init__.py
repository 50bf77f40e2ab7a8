"""The simulated machine, as both backends read it. Every Machine is one that could be built."""

from pkbench.machine.files import load_machine, machine_path
from pkbench.machine.model import Cache, Machine, by_machine_key, machine_key, machine_keys

__all__ = [
    "Cache",
    "Machine",
    "by_machine_key",
    "load_machine",
    "machine_key",
    "machine_keys",
    "machine_path",
]
