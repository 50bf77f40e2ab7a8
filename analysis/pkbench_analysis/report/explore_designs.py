"""The Explore view's axis of designs: every machine and program variant, side by side."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain

from pkbench_analysis.rows.last_swept import SOURCE, last_swept
from pkbench_analysis.rows.result import PLAIN, SIZE_KEYS, Result
from pkbench_analysis.rows.slices import DEFAULTS, Slice, partition, value_order
from pkbench_analysis.rows.wording import value_text

# More would leave no room for their names. Each swept key has an axis of its own anyway.
_MOST_DESIGNS = 40
# Where one of these was swept on a machine, it is a condition under which designs are compared.
_CONDITIONS = (*SIZE_KEYS, "mem_latency")


@dataclass(frozen=True)
class Designs:
    """`keys` are those in which they differ, and `by_machine` is by stored machine and variant."""

    slices: Sequence[Slice]
    keys: Sequence[str]
    by_machine: Mapping[tuple[str, str], str]

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(self.by_machine.values()))

    def name_of(self, row: Result) -> str:
        return self.by_machine[row.machine_json, row.variant]


def designs(rows: Sequence[Result]) -> Designs | None:
    """In each slice, some workload ran on two designs. None if there are too few or too many."""
    rows, outdated = last_swept(rows)
    samples = list({(row.machine_json, row.variant): row for row in rows}.values())
    swept = {
        name: _differing([row for row in samples if row.machine_name == name])
        for name in {row.machine_name for row in samples}
    }
    held = {key for own in swept.values() for key in own if key in _CONDITIONS}

    def settings(row: Result) -> list[str]:
        """The usual machine's name stands for its usual values."""
        usual = DEFAULTS if row.machine_name == DEFAULTS["machine_name"] else {"variant": PLAIN}
        keys = [key for key in swept[row.machine_name] if key not in held and key in row.machine]
        changed = (key for key in (*keys, "variant") if row.value(key) != usual.get(key))
        return [key for key in changed if not key.endswith(SOURCE)]

    def order(row: Result) -> tuple[object, ...]:
        """The usual design comes first, since it is the likeliest baseline."""
        values = [(key, value_order(row.value(key))) for key in settings(row)]
        return row.machine_name != DEFAULTS["machine_name"], row.machine_name, len(values), values

    def name(row: Result) -> str:
        texts = [f"{key}={value_text(key, row.value(key))}" for key in settings(row)]
        return ", ".join([row.machine_name] * (len(swept) > 1 or not texts) + texts)

    names = {(row.machine_json, row.variant): name(row) for row in sorted(samples, key=order)}
    if not 1 < len(set(names.values())) <= _MOST_DESIGNS:
        return None
    # A key that every machine has at one value stays a stated condition.
    vary = [*(key for key in _differing(samples) if key not in held), "variant"]
    slices = filter(_has_two, partition(rows, vary))
    return Designs([_unnamed(each).also_without(outdated) for each in slices], vary, names)


def _differing(rows: Sequence[Result]) -> list[str]:
    machines = [row.machine for row in rows]
    keys = dict.fromkeys(chain.from_iterable(machines))
    return [key for key in keys if len({each.get(key) for each in machines}) > 1]


def _has_two(found: Slice) -> bool:
    return len(found.rows) > len(found.by_workload)


def _unnamed(found: Slice) -> Slice:
    """A slice is named after the machine of most of its rows, which here would mislead."""
    if len({row.machine_name for row in found.rows}) == 1:
        return found
    return replace(found, fixed={k: v for k, v in found.fixed.items() if k != "machine_name"})
