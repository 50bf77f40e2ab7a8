"""What a stored machine is made of, as `make declarations` copies it from pkbench's targets."""

import json
from collections.abc import Collection, Mapping
from importlib.resources import files
from typing import NamedTuple

from pkbench_analysis.rows.declarations import COLUMN_OF_KEY, MACHINE_KEYS


class Target(NamedTuple):
    """A family of cores. Its machines have its `parts`, and may have some of its `options`.

    An option is a set of parts, under the keys that add it. Without options, its machines have
    been compared with the `reference`, which is `gem5`, `silicon` or None.
    """

    name: str
    title: str
    parts: frozenset[str]
    options: tuple[tuple[Collection[str], Collection[str]], ...] = ()
    reference: str | None = None


_TARGET_OF_CORE = {
    core: Target(
        name,
        each["title"],
        frozenset(each["parts"]),
        tuple(
            (tuple(COLUMN_OF_KEY.get(key, key) for key in o["added_by"]), tuple(o["parts"]))
            for o in each["options"]
        ),
        each["reference"],
    )
    for name, each in json.loads((files(__package__) / "targets.json").read_bytes()).items()
    for core in each["cores"]
}


def target_of(machine: Mapping[str, object]) -> Target:
    """A core from a later pkbench has no reference, and the parts whose keys were stored."""
    core = str(machine.get("core.model") or MACHINE_KEYS["core.model"].usual)
    if known := _TARGET_OF_CORE.get(core):
        return known
    stored = (MACHINE_KEYS[key].part for key in machine if key in MACHINE_KEYS)
    return Target(core, core, frozenset(filter(None, stored)))


def parts_of(machine: Mapping[str, object]) -> frozenset[str]:
    target = target_of(machine)
    added = [parts for keys, parts in target.options if any(machine.get(key) for key in keys)]
    return target.parts.union(*added) if added else target.parts


def applies(key: str, machine: Mapping[str, object]) -> bool:
    """Whether the machine has the part that a declared key belongs to."""
    return MACHINE_KEYS[key].part in parts_of(machine)


def reference_of(machine: Mapping[str, object]) -> str | None:
    """What a machine of these parts has been compared with, if anything."""
    target = target_of(machine)
    return target.reference if parts_of(machine) == target.parts else None
