"""What a machine's plug-ins say that they cost, as it is stored with the machine."""

from collections.abc import Iterator
from functools import cache

from pkbench.build.isolation import isolated
from pkbench.build.plugins import costs_in, library
from pkbench.errors import RunError
from pkbench.machine import Machine
from pkbench.machine.plugin import Plugin

# The key that gives each kind of plug-in to a cache.
_FLASH_KEYS = {"replacement": "flash.cache_replacement", "index": "flash.cache_index"}


def declared_costs(machine: Machine) -> list[dict[str, object]]:
    """An entry for each object of a plug-in, since two caches of unlike size may each have one."""
    return [
        {"plugin": plugin.name, "owner": owner, **_asked(plugin, *shape)}
        for plugin in machine.plugins_in_use
        if plugin.declares_cost
        for owner, shape in _owners(machine, plugin)
    ]


def _owners(machine: Machine, plugin: Plugin) -> Iterator[tuple[str, tuple[int, ...]]]:
    if plugin in machine.extensions:
        yield "core", ()
    elif plugin.kind == "predictor":
        yield "predictor", (machine.predictor.counters,)
    for name, each in machine.caches.items():
        key = _FLASH_KEYS.get(plugin.kind, "") if "flash" in name else f"{name}.{plugin.kind}"
        if machine.values.get(key) == plugin.name:
            degree = int(machine.values.get(f"{name}.prefetch_degree", 1))
            yield name, (each.sets, each.ways, each.line_bytes, degree)


@cache
def _asked(plugin: Plugin, *shape: int) -> dict[str, float]:
    from pkbench import _engine

    path = str(library(plugin.name, plugin.source))
    values = [each.value for each in plugin.parameters]
    try:
        said = isolated(lambda: _engine.describe_plugin(path, values, *shape), "the plug-in")
    except RunError:
        # It fails in the same way when it runs, which fails its own points and no others.
        return {}
    return costs_in(said)
