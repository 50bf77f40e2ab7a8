"""What a scratchpad holds: whole functions and objects, named or chosen by their misses."""

import io
from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate

from pkbench import elf
from pkbench.errors import RunError
from pkbench.machine import Machine
from pkbench.sizes import format_size
from pkbench.userfile import suggestion


@dataclass(frozen=True)
class Symbol:
    name: str
    address: int
    size: int

    def lines(self, line_bytes: int) -> range:
        """The addresses of the lines that it lies in."""
        return range(self.address - self.address % line_bytes, self.address + self.size, line_bytes)


def symbols_of(data: bytes, image: elf.Image) -> list[Symbol]:
    from elftools.elf.elffile import ELFFile
    from elftools.elf.sections import SymbolTableSection

    found = [Symbol(each.name, each.address, each.size) for each in image.functions]
    for section in ELFFile(io.BytesIO(data)).iter_sections():
        if isinstance(section, SymbolTableSection):
            found += [
                Symbol(each.name, each["st_value"] & ~(kind == "STT_FUNC"), each["st_size"])
                for each in section.iter_symbols()
                if (kind := each["st_info"]["type"]) in ("STT_OBJECT", "STT_FUNC")
            ]
    loaded = [
        each
        for each in dict.fromkeys(found)
        if each.size
        and any(each.address in s and each.address + each.size - 1 in s for s in image.segments)
    ]
    if not loaded:
        raise RunError("a scratchpad holds functions and objects, and the program has no symbols")
    return loaded


def named(machine: Machine, symbols: Sequence[Symbol]) -> list[Symbol]:
    """Every symbol that `scratchpad.holds` names. Static ones of different files may share one."""
    names, known = machine.scratchpad.holds.split("+"), {each.name for each in symbols}
    for name in names:
        if name not in known:
            hint = suggestion(name, known)
            hint = hint if hint.startswith("did you") else "it may have been inlined"
            raise RunError(f"scratchpad.holds: no function or object is named {name!r}; {hint}")
    held = [each for each in symbols if each.name in names]
    needed = sum(map(len, ranges_of(held, machine.longest_line_bytes)))
    if needed > machine.scratchpad.bytes:
        raise RunError(
            f"scratchpad.holds: in whole lines these take {needed:,} bytes, and the scratchpad has "
            f"{format_size(machine.scratchpad.bytes)}"
        )
    return held


def chosen(machine: Machine, symbols: Sequence[Symbol], misses: Mapping[int, int]) -> list[Symbol]:
    """The set with the most L1 misses that fits: a 0/1 knapsack. `misses` is by line address."""
    import numpy

    line_bytes = machine.longest_line_bytes
    addresses = sorted(misses)
    before = [0, *accumulate(misses[address] for address in addresses)]
    items: dict[range, tuple[Symbol, int]] = {}
    for symbol in symbols:
        lines = symbol.lines(line_bytes)
        ends = (bisect_left(addresses, end) for end in (lines[-1] + line_bytes, lines[0]))
        gain = before[next(ends)] - before[next(ends)]
        if gain and len(lines) * line_bytes <= machine.scratchpad.bytes:
            items.setdefault(lines, (symbol, gain))
    room = min(machine.scratchpad.bytes // line_bytes, sum(map(len, items)))
    best, taken = numpy.zeros(room + 1, numpy.int64), []
    for lines, (_, gain) in items.items():
        with_it = best[: -len(lines)] + gain
        taken.append(with_it > best[len(lines) :])
        best[len(lines) :] = numpy.maximum(with_it, best[len(lines) :])
    held = []
    for (lines, (symbol, _)), helps in reversed(list(zip(items.items(), taken, strict=True))):
        if len(lines) <= room and helps[room - len(lines)]:
            held.append(symbol)
            room -= len(lines)
    return sorted(held, key=lambda each: each.address)


def ranges_of(held: Iterable[Symbol], line_bytes: int) -> list[range]:
    """The addresses of their lines, in order and with no overlap."""
    ranges: list[range] = []
    for lines in sorted((each.lines(line_bytes) for each in held), key=lambda each: each.start):
        start, stop = lines[0], lines[-1] + line_bytes
        if ranges and start <= ranges[-1].stop:
            start, stop = ranges[-1].start, max(stop, ranges.pop().stop)
        ranges.append(range(start, stop))
    return ranges
