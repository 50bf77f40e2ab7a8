"""A machine as the engine reads it: every key, and the few values that follow from them."""

from collections.abc import Sequence

from pkbench.build import plugins
from pkbench.machine import Machine

Settings = dict[str, object]


def settings_of(machine: Machine, scratchpad: Sequence[range] = ()) -> Settings:
    """`scratchpad` has the addresses that it holds, in whole lines."""
    settings: Settings = dict(machine.values)
    for name, cache in machine.caches.items():
        settings |= {
            f"{name}.sets": cache.sets,
            f"{name}.ways": cache.ways,
            f"{name}.line_bytes": cache.line_bytes,
            f"{name}.replacement": cache.replacement,
        }
    settings["scratchpad.ranges"] = [end for each in scratchpad for end in (each.start, each.stop)]
    for plugin in machine.plugins_in_use:
        settings[f"plugin.{plugin.name}.library"] = str(plugins.library(plugin.name, plugin.source))
        settings[f"plugin.{plugin.name}.parameters"] = [each.value for each in plugin.parameters]
    return settings
