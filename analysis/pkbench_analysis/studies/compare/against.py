"""The key along which a comparison is repeated, such as the cache size or the latency."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Self

from pkbench_analysis.errors import AnalysisError
from pkbench_analysis.rows.declarations import MACHINE_KEYS
from pkbench_analysis.rows.result import SIZE_KEYS, Result, Value, machine_value, machine_values
from pkbench_analysis.rows.selection import resolve_key
from pkbench_analysis.rows.slices import RUN_KEYS


@dataclass(frozen=True)
class Against:
    """`heading` is the key as the user typed it. Both are empty for a comparison at one point."""

    key: str = ""
    heading: str = ""

    @classmethod
    def of(cls, typed: str | None, rows: Sequence[Result]) -> Self:
        if typed is None:
            return cls()
        key = resolve_key(typed, rows)
        if key == "machine_name":
            raise AnalysisError("each machine is a design; name one with --baseline machine=NAME")
        if key not in ("l1", *RUN_KEYS, *MACHINE_KEYS, *machine_values(rows)):
            raise AnalysisError(
                f"{key} is not something that a sweep sets, so nothing is drawn against it; give a "
                f"machine key such as latency, or l1, {', '.join(RUN_KEYS)}"
            )
        return cls(key, typed.strip())

    @property
    def keys(self) -> Sequence[str]:
        """The stored keys that move along a line."""
        return SIZE_KEYS if self.key == "l1" else [self.key] * bool(self.key)

    def is_among(self, keys: Collection[str]) -> bool:
        named = {*keys, *(SIZE_KEYS if "l1" in keys else ())}
        return not named.isdisjoint(self.keys)

    def place(self, row: Result) -> Value:
        """None if the key has no effect on the row, as an L2's latency has none without an L2."""
        if not self.key or self.key in RUN_KEYS:
            return row.value(self.key) if self.key else None
        key = self.keys[0]
        needs = MACHINE_KEYS[key].needs if key in MACHINE_KEYS else ()
        if needs and not any(each in row.machine for each in needs):
            return None
        return machine_value(row.machine, key)

    def with_followers(self, rows: Sequence[Result]) -> set[str]:
        """The keys that move, and those that come and go with them, and so name no design.

        An L2's ways come with its size, and a plug-in's parameters with the plug-in.
        """
        if not self.key:
            return set()
        values = machine_values(rows)
        plugins = {name for each in values.get(self.key, ()) for name in str(each).split("+")}

        def follows(key: str) -> bool:
            if key in MACHINE_KEYS:
                return self.key in MACHINE_KEYS[key].needs
            return key.partition(".")[0] in plugins

        def has_one_value(key: str) -> bool:
            present = (row for row in rows if self.key in row.machine)
            stored = {row.machine.get(key) for row in present}
            return len(stored if key in MACHINE_KEYS else stored - {None}) == 1

        return {*self.keys, *(key for key in values if follows(key) and has_one_value(key))}
