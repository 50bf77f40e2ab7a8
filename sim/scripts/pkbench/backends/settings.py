"""A machine as the engine reads it: the keys of its parts, and what follows from them."""

from collections.abc import Sequence

from pkbench.build import plugins
from pkbench.machine import Machine
from pkbench.machine.model import KEYS
from pkbench.machine.parts import part_of

Settings = dict[str, object]

_PART_OF = {key: part_of(key) for key in KEYS}


def settings_of(machine: Machine, scratchpad: Sequence[range] = ()) -> Settings:
    """`scratchpad` has the addresses that it holds, in whole lines."""
    values = machine.values
    settings: Settings = {key: values[key] for key, part in _PART_OF.items() if machine.has(part)}
    for name, cache in machine.caches.items():
        settings |= {
            f"{name}.sets": cache.sets,
            f"{name}.ways": cache.ways,
            f"{name}.line_bytes": cache.line_bytes,
            f"{name}.replacement": cache.replacement,
            f"{name}.index": values.get(f"{name}.index", machine.flash.cache_index),
        }
    settings["scratchpad.ranges"] = [end for each in scratchpad for end in (each.start, each.stop)]
    for plugin in machine.plugins_in_use:
        settings |= plugin.keys if plugin in machine.extensions else {}
        settings[f"plugin.{plugin.name}.library"] = str(plugins.library(plugin.name, plugin.source))
        settings[f"plugin.{plugin.name}.parameters"] = [each.value for each in plugin.parameters]
    return settings
