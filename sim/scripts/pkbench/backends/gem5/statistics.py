"""Reading stats.txt. A count that is not there in full is an error, never a zero."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from pkbench.errors import RunError

_BEGIN = "Begin Simulation Statistics"
_END = "End Simulation Statistics"


@dataclass(frozen=True)
class Block:
    """One dump of the statistics, with each value as it was printed."""

    values: Mapping[str, str]

    def count(self, name: str) -> int:
        if name not in self.values:
            raise RunError(f"gem5's stats.txt lacks the counter {name}")
        if not re.fullmatch(r"[0-9]+(\.0*)?", self.values[name]):
            raise RunError(f"gem5's stats.txt gives {name} as {self.values[name]!r}, not a count")
        return int(self.values[name].partition(".")[0])

    def count_or_zero(self, name: str) -> int:
        """For a counter that gem5 prints only if it is not zero."""
        return self.count(name) if name in self.values else 0


def block_between(text: str, start_tick: int, stop_tick: int) -> Block:
    """The block that covers exactly these ticks, wherever it is among the file's dumps."""
    if not text.strip():
        raise RunError("gem5's stats.txt is empty")
    blocks, cut_short = _blocks(text)
    for block in blocks:
        span = (block.count("finalTick") - block.count("simTicks"), block.count("finalTick"))
        if span == (start_tick, stop_tick):
            return block
    if cut_short:
        raise RunError("gem5's stats.txt is cut short")
    if not blocks:
        raise RunError("gem5's stats.txt holds no block of statistics")
    raise RunError(
        f"none of the {len(blocks)} block(s) in gem5's stats.txt covers the measured ticks, "
        f"{start_tick} to {stop_tick}; the guest may have reset the statistics"
    )


def _blocks(text: str) -> tuple[list[Block], bool]:
    """The whole blocks, and whether any other was begun."""
    blocks = []
    values: dict[str, str] | None = None
    for line in text.splitlines():
        if _BEGIN in line:
            values = {}
        elif values is not None and _END in line:
            blocks.append(Block(values))
            values = None
        elif values is not None and (words := line.partition("#")[0].split()):
            values[words[0]] = "".join(words[1:2])
    return blocks, text.count(_BEGIN) > len(blocks)
