"""Which machines the RTL and the harness can be, and the harness's settings for one."""

from collections.abc import Iterator
from functools import cache

from pkbench.backends.rtl import cores
from pkbench.backends.rtl.harness import CacheSettings, Settings
from pkbench.machine import Machine, load_machine, machine_path
from pkbench.machine.model import SIDES

_OF_WISHBONE = ("memory.latency", "memory.beat_cycles")
_OF_PORTS = (
    *_OF_WISHBONE,
    *("memory.wait_states", "memory.bus_bytes", "l1.icache_bytes", "l1.dcache_bytes"),
    *(f"{section}.{key}" for section in ("l1", *SIDES) for key in ("ways", "line_bytes")),
    # It has no effect with a policy that the harness has.
    "l1.random_seed",
)
_POLICIES = ("fifo", "lru")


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
    built, is_wishbone = as_built(core), cores.described(core).bus == "wishbone"
    if is_wishbone and not machine.has("l1"):
        yield f"the RTL of {core} has two caches; start from --machine {core}"
        return
    free = {"core.extensions"} if machine.core_name == core else set()
    free.update(_OF_WISHBONE if is_wishbone else _OF_PORTS)
    for key, value in machine.values.items():
        if key in free or not machine.heeds(key) or value == built.values.get(key):
            continue
        if key.endswith(".replacement") and key != "l2.replacement" and value in _POLICIES:
            continue
        # A key that only follows another is refused under the other's name.
        if machine.is_significant(key) or built.is_significant(key):
            yield f"the RTL of {core} and its harness cannot honour {key} = {value}"
    if machine.has("l1") and machine.memory.latency < 1:
        yield "the harness cannot honour memory.latency = 0"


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
