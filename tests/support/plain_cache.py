"""The textbook write-back, write-allocate cache, one at a time, to judge the engine's by."""

from collections import OrderedDict, defaultdict


def lines_touched(accesses, line_bytes: int) -> list[tuple[int, bool]]:
    """(line, is a store) for each access. A repeat changes nothing, and is left out."""
    touched = [(-1, False)]
    for address, size, store in accesses:
        for line in range(address // line_bytes, (address + size - 1) // line_bytes + 1):
            if touched[-1] != (line, store):
                touched.append((line, store))
    return touched[1:]


def misses_and_writebacks(touched, sets: int, ways: int, replacement: str) -> tuple[int, int]:
    cache = defaultdict(OrderedDict)  # each set maps its lines, next victim first, to their dirt
    misses = writebacks = 0
    lru = replacement == "lru"
    for line, store in touched:
        held = cache[line % sets]
        if line not in held:
            misses += 1
            if len(held) == ways:
                writebacks += held.popitem(last=False)[1]
            held[line] = False
        elif lru:
            held.move_to_end(line)
        if store:
            held[line] = True
    return misses, writebacks
