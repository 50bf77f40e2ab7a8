"""Which part of a machine each key belongs to. A target says which parts its machines have.

A part has the name of its section, but for the cases below. The keys that a target declares
belong to a part with the target's name.
"""

from collections.abc import Collection

from pkbench import targets
from pkbench.targets import Target

# The parts that any core has, so that no target names them.
ON_EVERY_CORE = ("core", "loop_buffer")

_PART_OF = {
    "icache": "l1",
    "dcache": "l1",
    # The memory that a core's ports reach with no cache between.
    "memory.wait_states": "direct_memory",
    # Format 1 put these keys of the XScale's pipeline in the section `core`.
    **{
        f"core.{field}": "pipeline"
        for field in ("fetch_ahead", "fetch_width", "issue_width", "int_alus", "int_multipliers")
    },
    **{key.name: target.name for target in targets.every() for key in target.keys},
}


def part_of(key: str) -> str:
    section = key.partition(".")[0]
    return _PART_OF.get(key) or _PART_OF.get(section, section)


def parts_of(target: Target, given: Collection[str] = ()) -> frozenset[str]:
    """The parts of one of the target's machines, whose user has given these keys."""
    taken = [each for each in target.options if any(key in given for key in each.added_by)]
    added = (part for option in taken for part in option.parts)
    replaced = (part for option in taken for part in option.replaces)
    return frozenset((*ON_EVERY_CORE, target.name, *target.parts, *added)).difference(replaced)


def why_absent(key: str, core: str) -> str:
    """The message for a key of a part that a machine with this core lacks."""
    part, target = part_of(key), targets.of(core)
    for option in target.options:
        if part in option.parts:
            return f"on the {core}, {key} applies only with {' or '.join(option.added_by)}"
        if part in option.replaces:
            return f"on the {core}, {key} does not apply with {' or '.join(option.added_by)}"
    having = [name for name, other in targets.cores().items() if part in parts_of(other)]
    hint = f"; choose a core that has it, as with --machine {having[-1]}" if having else ""
    return f"{key} does not apply to the {core}, whose parts are {', '.join(target.parts)}{hint}"
