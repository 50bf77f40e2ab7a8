"""What the config script makes of a machine, asked here so that it is known before gem5 starts."""

from pkbench.backends.gem5 import installation
from pkbench.backends.gem5.config_script import keys_of, limits
from pkbench.machine import Machine


def refusals(machine: Machine) -> list[str]:
    """A sentence for each value without which gem5 would measure some other machine."""
    if plugins := machine.plugins_in_use:
        return [f"gem5 cannot build a machine with the plug-in {each.name}" for each in plugins]
    return list(limits()["refusals"](keys_of(machine)))


def notes(machine: Machine) -> list[str]:
    """A sentence for each value that this gem5 can only approximate."""
    gem5 = installation.find()
    notes_on = limits()["notes"]
    return list(notes_on(keys_of(machine), gem5.btb_ways_work, gem5.strides_by_line))
