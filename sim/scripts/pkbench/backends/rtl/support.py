"""Which machines the RTL and the harness can be, and the harness's settings for one."""

from collections.abc import Iterator
from functools import cache

from pkbench.backends.rtl import cores
from pkbench.backends.rtl.harness import CacheSettings, Settings
from pkbench.machine import Machine, load_machine, machine_path
from pkbench.machine.model import SIDES


@cache
def as_built(core: str) -> Machine:
    """The shipped machine of the core's name, which describes its RTL."""
    return load_machine(machine_path(core))


def refusals(machine: Machine) -> Iterator[str]:
    """A sentence for each value without which the RTL would measure some other machine."""
    core = machine.core.model
    if core not in cores.names():
        yield f"there is no RTL for core.model = {core}, only for {', '.join(cores.names())}"
        return
    if plugins := machine.plugins_in_use:
        yield from (f"the RTL of {core} cannot run the plug-in {each.name}" for each in plugins)
        return
    if as_built(core).has("l1") and not machine.has("l1"):
        yield f"the RTL of {core} has two caches; start from --machine {core}"
        return
    # Nothing reaches a core in the cycle that asks for it, and Wishbone moves one word a cycle.
    timed = ["memory.latency", *["memory.beat_cycles"] * (cores.described(core).bus == "wishbone")]
    instant = [key for key in timed if machine.heeds(key) and machine.value(key) == 0]
    for key in (*(machine.keys_beyond_reference or ()), *instant):
        yield f"the RTL of {core} and its harness cannot honour {key} = {machine.value(key)}"


def memory_of(machine: Machine) -> Settings:
    memory = machine.memory
    if cores.described(machine.core.model).bus == "wishbone":
        return Settings(latency=memory.latency, beat_cycles=memory.beat_cycles)
    if not machine.has("l1"):
        return Settings(wait_states=memory.wait_states)
    settings = Settings()
    for side in SIDES:
        each = machine.caches[side]
        shape = (each.bytes, each.ways, each.line_bytes, each.replacement == "lru")
        setattr(settings, side, CacheSettings(*shape, machine.penalty_cycles(each.line_bytes)))
    return settings
